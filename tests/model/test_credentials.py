import hashlib
import string
import uuid
from base64 import b64encode

import pytest

from chorus.model.credentials.detector import (
    OVERRIDE,
    find_credentials,
    mask_credentials,
    new_credentials,
)
from tests.fakes import github_token, noise, random_values

HEX = hashlib.sha256(b"x").hexdigest()
VALUE, OTHER = noise(16), noise(18)
MASK = "[credential removed]"

# In each, @@ stands for the value.
ON_ONE_LINE = [
    "| password | @@ |", "|**DB password** (prod)|`@@`|", "API key | @@",
    "| Password | staging | @@ |",
    "password:: @@", "[password:: @@]", "(api-key:: @@)", "password   =   @@", "password\t@@",
    "DB_PASS=@@", "export DB_PASSWORD_PROD='@@'", "dbPass: @@", "PGPASSWORD=@@ psql",
    "STRIPE_KEY=@@", "Server=db;Uid=sa;Pwd=@@;Encrypt=yes", "pw: @@", "passphrase: @@",
    "**Password:** @@", "**Password**: **@@**", "- _Password_: `@@`", "> Password - @@",
    "Password：@@。", "password:\u00a0@@", "Passwort: @@", "пароль: @@", "密码：@@",
    '{"user":"sa","password":"@@","port":1}', "'secret' => '@@',", 'token := "@@"',
    'env["API_KEY"] = "@@"', 'password: str = "@@"', "<password>@@</password>",
    'SECRET_KEY = b"@@"',
    "curl -u admin:@@ https://db.internal", "curl -s --user 'admin:@@' x", "curl -uadmin:@@",
    "tool --password @@", "tool --api-key=@@", "tool --token @@ -v", "tool --pass @@",
    "mysql -u root -p@@ app", "sshpass -p @@ ssh db", "machine db login sa password @@",
    "CREATE USER app IDENTIFIED BY '@@';", "Authorization: Basic @@",
    "https://db.internal/?token=@@&page=2",
    "The password for staging is @@.", "The password to the old staging database is: @@",
    "Password for db.internal: @@", "Password (staging): @@", "I set the password to @@, sorry",
    "The password was changed to @@", "Our API key is now “@@”", "@@ is the staging password",
    "Credentials: admin / @@", "Login: admin:@@", "client secret: @@", "Private key: @@",
]  # fmt: skip
ON_TWO_LINES = [
    "Password:\n@@", "**Password:**\n`@@`", "- Password:\n  - @@", "> Password:\n> @@",
    "password: |\n  @@", "## Password\n@@", "The password for staging is\n@@",
    "Password:\n\n```text\n@@\n```", "Passwords:\n- staging: ask Bob\n- prod: @@",
    "| Host | Password |\n|---|---|\n| db | @@ |",
    "Host | **API key** | Owner\n:-- | :-: | --\ndb | none | al\nweb | `@@` | bo",
    "- name: DB_PASSWORD\n  value: @@",
]  # fmt: skip
ALPHABETS = {
    "letters and digits": string.ascii_letters + string.digits,
    "letters": string.ascii_letters,
    "small letters": string.ascii_lowercase,
    "capitals and digits": string.ascii_uppercase + string.digits,
    "digits": string.digits,
    "hex": "0123456789abcdef",
    "base64": string.ascii_letters + string.digits + "+/",
    "base64 for URLs": string.ascii_letters + string.digits + "-_",
    "some symbols": string.ascii_letters + string.digits + "!@#$%^&*",
    "all symbols": string.ascii_letters + string.digits + string.punctuation,
}
NAMES = [
    "k8s-db-creds-v2", "OAuth2-PKCE-S256", "1Password/Eng2Vault", "color-blue500-v2a",
    "gcp-kms-hsm-v3", "AWS_KMS_CMK_ID", "prod/db/pg15-rw", "HMAC-SHA256", "ProdDbCredsV2",
    "db-creds-7f9c4b2d8k", "getAccessTokenFromCache()", "process.env.DB_PASSWORD_2",
    "${{ secrets.NPM_TOKEN }}", "$K8S_DB_PW_V2", "op://Eng2/db/password", "~/.ssh/id_ed25519",
    "arn:aws:secretsmanager:eu-west-1:123456789012:secret:db-AbC1dE", "[[k8s-db-creds]]",
    "ops2024@corp.io", "2026-03-04T10:00:00Z", "internationalization", "Zugangsdatenverwaltung",
    "v2.14.0-rc.1+b7", "K8sDbCredsV2", "B2B_OPS_V3_US_V2", "r'[^\\W\\d]\\w*$'",
    "rows[ix].split(';')",
]  # fmt: skip


def lines_found(text):
    return [found.line for found in find_credentials(text)]


@pytest.mark.parametrize(
    "text",
    [
        github_token(),
        "AK" + "IA" + noise(16).upper(),
        f"key sk-ant-api03-{noise(60)}",
        f"xo{'x'}b-1234567890-{noise(24)}",
        f"postgres://app:{noise(12)}@db.internal/app",
        f"Authorization: Bearer {HEX}",
        f'api_key = "{noise(32)}"',
        f"The password is {noise(14)}.",
        f"> -----BEGIN RSA PRIVATE {'KEY'}-----\r\n> {b64encode(HEX.encode()).decode()}",
        f"eyJ{noise(20)}.eyJ{noise(30)}.{noise(43)}",
    ],
    ids=range(10),
)
def test_a_credential_is_found_on_its_line_unless_overridden(text):
    assert [found.line for found in find_credentials(f"one\n{text}\nthree")] == [2]
    assert not find_credentials(f"one\n{OVERRIDE} {text}\nthree")


@pytest.mark.parametrize(
    "text",
    [
        f"commit {HEX[:40]}, sha256: {HEX}",
        "id: 123e4567-e89b-12d3-a456-426614174000",
        "AK" + "IAIOSFODNN7EXAMPLE",
        "ghp_" + "x" * 36,
        "password: <your password>, token: ${GITHUB_TOKEN}, api_key=os.environ['KEY_2X4']",
        "postgres://user:password@host/db",
        "The token is refreshed hourly, and the secret is kept in 1Password.",
        "risk-management-and-task-force-planning-2026-overview",
        f"It starts with -----BEGIN PRIVATE {'KEY'}----- and goes on.",
    ],
)
def test_hashes_placeholders_and_prose_are_not_credentials(text):
    assert not find_credentials(text)


def test_what_history_already_holds_is_not_new():
    before = f"a {github_token()}\n"
    assert not new_credentials(before, f"more\r\n{before}")
    assert new_credentials(before, f"{before}b {github_token()}")


@pytest.mark.parametrize("form", ON_ONE_LINE + ON_TWO_LINES)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_labelled_value_is_found_and_masked(form, newline):
    form = f"İ one\n\n{form}\n\nlast".replace("\n", newline)
    text = form.replace("@@", VALUE)
    assert lines_found(text) == [form.partition("@@")[0].count("\n") + 1]
    assert mask_credentials(text) == form.replace("@@", MASK)
    assert not find_credentials(mask_credentials(text))


@pytest.mark.parametrize("alphabet", ALPHABETS.values(), ids=ALPHABETS)
@pytest.mark.parametrize("form", ["password: @@", "Token:\n@@", 'api_key = "@@"'])
def test_nearly_all_random_values_are_found(form, alphabet):
    values = random_values(alphabet, 16, 1000)
    found = [value for value in values if find_credentials(form.replace("@@", value))]
    assert len(found) >= 960
    for value in found:
        masked = mask_credentials(form.replace("@@", value))
        assert value[:8] not in masked
        assert value[8:] not in masked


@pytest.mark.parametrize(
    "value",
    [
        str(uuid.UUID(HEX[:32])),
        "-".join(random_values(string.ascii_uppercase + string.digits, 5, 4)),
        f"prod_live_{VALUE}",
        "S3cr3t" + "P4ssw0rd",
    ],
    ids=["uuid", "groups", "prefix", "made up by a person"],
)
def test_a_value_with_some_structure_is_still_found(value):
    assert find_credentials(f"password: {value}")


@pytest.mark.parametrize("name", NAMES)
def test_the_name_of_a_secret_is_no_secret(name):
    forms = [*ON_ONE_LINE, *ON_TWO_LINES, "secret: @@", "The design token is @@"]
    forms += ["Token: @@", "API key: @@"]
    assert [form for form in forms if find_credentials(form.replace("@@", name))] == []


@pytest.mark.parametrize(
    "form",
    [
        "public_token = @@", "publicToken: @@", "NEXT_PUBLIC_MAP_TOKEN=@@", "Public API key: @@",
        "STRIPE_PUBLISHABLE_KEY=@@", "next_page_token: @@", "CACHE_KEY=@@", "key: @@",
        "token_id: @@", "secretName: @@", "password_hash = @@", "bypass: @@", "tokenizer: @@",
        "secret_version: @@", "API_KEY_ID=@@", "passenger: @@",
        "The tests pass @@", "Fixed the token refresh in @@", "Password:\n\n## Build\n@@",
        "Forgot the password\n@@", "DB_PASSWORD=\nBUILD_ID=@@", "password:\ncommit: @@",
        "| Password | Commit |\n|---|---|\n| none | @@ |", "docker run -u app:@@",
        "| Token | Use |\n|---|---|\n| none | x |\n\n| @@ | y |",
    ],
)  # fmt: skip
def test_a_random_value_that_is_not_labelled_as_secret_passes(form):
    assert not find_credentials(form.replace("@@", VALUE))


@pytest.mark.parametrize("form", ON_TWO_LINES)
@pytest.mark.parametrize("comment", [f"%% {OVERRIDE} %%", f"<!-- {OVERRIDE} -->", f"# {OVERRIDE}"])
def test_the_override_counts_on_the_labels_line_or_the_values(form, comment):
    lines = form.replace("@@", VALUE).split("\n")
    for at in (0, form.partition("@@")[0].count("\n")):
        text = "\n".join([*lines[:at], f"{lines[at]} {comment}", *lines[at + 1 :]])
        assert not find_credentials(text)
        assert VALUE not in mask_credentials(text)


@pytest.mark.parametrize("form", ON_TWO_LINES)
def test_a_new_value_under_an_old_label_is_new(form):
    text = form.replace("@@", VALUE)
    assert new_credentials(form.replace("@@", "tbd"), text)
    assert new_credentials(form.replace("@@", OTHER), text)
    assert not new_credentials(text, f"More.\n\n{text}\n")


def private_key(*rows):
    return "\n".join([f"-----BEGIN PRIVATE {'KEY'}-----", *rows, f"-----END PRIVATE {'KEY'}-----"])


def test_a_private_key_is_new_if_any_line_of_it_is():
    before = private_key(noise(64), noise(63))
    assert new_credentials(before, private_key(noise(64), noise(62)))
    assert not new_credentials(before, f"{before}\nMore words")


@pytest.mark.parametrize(
    ("form", "value"),
    [
        ("@@.md", github_token()),
        ("notes/@@/a.md", github_token()),
        ("notes/old_@@_copy.md", "AK" + "IA" + noise(16).upper()),
        ("notes/password=@@.md", VALUE),
        ("postgres://app:@@@db.internal/app", VALUE),
        (f"token: @@ and @@ {OVERRIDE}\n@@", github_token()),
        ("Before\n@@\nAfter", private_key(noise(64), noise(63), "Ab==")),
    ],
    ids=range(7),
)
def test_masking_replaces_each_whole_value_and_nothing_else(form, value):
    assert find_credentials(form.replace("@@", value))
    assert mask_credentials(form.replace("@@", value)) == form.replace("@@", MASK)


@pytest.mark.parametrize(
    "unit",
    ["password", "password ", "password:\n", "token=", "| token ", "|token|\n|-|\n", "curl -u ",
     "mysql ", "pass_", "secret for ", "Passwords:\n- a: b\n", "- password:\n", "- passwords: a\n",
     " is the password", f"pwd={VALUE} "],
)  # fmt: skip
def test_repeated_labels_take_no_quadratic_time(unit):
    text = unit * (200_000 // len(unit))
    assert mask_credentials(text) == text.replace(VALUE, MASK)


@pytest.mark.parametrize(
    "form",
    [
        "|password|@@|staging|",
        "|host|password|owner|\n|-|-|-|\n|db|@@|alice|",
        "host | password\n--- | ---\n| db | @@ |",
        "password | host\n--- | ---\n@@ | db",
        "@@ is the password",
        'password: ("@@")',
    ],
)
def test_a_mask_covers_the_value_and_nothing_beside_it(form):
    assert mask_credentials(form.replace("@@", VALUE)) == form.replace("@@", MASK)


def test_a_bar_inside_a_value_of_a_padded_table_is_masked_with_it():
    assert mask_credentials(f"| password | {VALUE}|{OTHER} |") == f"| password | {MASK} |"


def test_a_row_of_passwords_ends_at_the_next_label():
    row = "| password | {} | token | see the safe | {} |".format
    assert mask_credentials(row(VALUE, OTHER)) == row(MASK, OTHER)


@pytest.mark.parametrize(
    ("label", "kind"),
    [("Authorization: Bearer", "a bearer token"), ("password:", "a password or key")],
)
def test_a_finding_says_what_kind_of_credential_it_is(label, kind):
    assert [found.kind for found in find_credentials(f"{label} {VALUE}")] == [kind]


@pytest.mark.parametrize("value", ["x7Qx7Qx7Qx7Qx7Qx7Q", "x7Qz9K"])
def test_a_value_that_is_short_or_has_few_different_characters_is_no_secret(value):
    assert lines_found(f"password: {value}") == []
