"""Credentials that look real, made at run time so that no scanner finds one in the source."""

import random
import string


def noise(length):
    return "".join(
        random.Random(length).choices(string.ascii_letters + string.digits * 2, k=length)
    )


def github_token():
    return "gh" + "p_" + noise(36)


def random_values(alphabet, length, count):
    generator = random.Random(f"{alphabet}{length}")
    return ["".join(generator.choices(alphabet, k=length)) for _ in range(count)]
