"""An invented year, 2023, of four members who took over the platform that the records describe.

Each event is a day, a member, a method of `Chorus`, its arguments and its keywords. `task_done` and
`task_assign` are given words of the task in place of its id.
"""

MEMBERS = ("alice", "bob", "carol", "dave")
PROFILE = "_agent/memory/semantic/group-profile.md"

KICK_OFF = """\
Present: Alice, Bob, Carol and Dave.

## What we decided

The Puppet upgrade waits until the DocumentDB migration is over, because both need the same freeze.

## Who does what

- [ ] Bob: write the rollback plan for the router database 📅 2023-02-28
- [ ] Carol: count the unused security groups
- [ ] Dave: ask finance about reserved instances
"""
AUTUMN_PLANNING = """\
Present: Alice, Bob and Carol.

## What we decided

We will not adopt Kubernetes this year, since nobody has time to run a second platform.

## Who does what

- [ ] Carol: rotate the deploy keys 📅 2023-11-30
- [ ] Alice: draft next year's capacity plan [due:: 2024-01-31]
- [ ] Bob: archive the old Carrenza runbooks
"""
DEPLOY = """\
1. Run the smoke tests in staging.
2. Announce the release in the deploy channel.
3. Production deploys stop at 16:00.
"""


def event(day, member, method, *arguments, **keywords):
    return f"2023-{day}", member, method, arguments, keywords


def project(day, member, title, body, **properties):
    yield event(day, member, "capture", "project", title, body)
    yield event(day, member, "edit", title, set=properties)


# fmt: off
EVENTS = [
    event("01-10", "alice", "append", PROFILE, "We are the platform team, and run the AWS estate."),
    event("01-10", "alice", "append", "resources/people/carol.md",
          "Carol is our security contact."),
    event("01-11", "alice", "capture", "skill", "Deploy to production", DEPLOY),
    event("01-11", "bob", "capture", "area", "On-call",
          "The on-call shift changes every Monday at 10:00.\n\nPages go through PagerDuty."),
    event("01-12", "carol", "capture", "area", "Backups",
          "Database snapshots are kept for 14 days.\n\nRestores are rehearsed every quarter."),
    event("01-12", "dave", "capture", "company", "Northwind Support",
          "Northwind Support gives us out-of-hours cover.\n\nTheir invoices are due in 30 days.\n\n"
          "Our contact there is Priya Nair."),
    *project("01-16", "alice", "DocumentDB migration",
             "Move the remaining Mongo clusters to DocumentDB, one application at a time.",
             owner="bob", due="2023-09-30"),
    *project("01-16", "alice", "Puppet upgrade", "Bring every machine to Puppet 7.",
             owner="dave", status="planned"),
    *project("01-17", "dave", "Cost review", "Cut the monthly AWS bill by a fifth.",
             owner="dave", due="2023-06-30"),
    event("01-18", "alice", "capture", "meeting", "Kick-off 2023-01-18", KICK_OFF),
    event("01-25", "bob", "log", "copied the content store to a DocumentDB test cluster"),
    event("02-06", "carol", "task_done", "unused security groups", "There are 41 unused groups."),
    *project("02-07", "carol", "Security group clean-up",
             "Delete the unused security groups, and rename the rest.", owner="carol"),
    event("02-20", "dave", "task_done", "reserved instances", "Finance approves a one-year term."),
    event("02-27", "bob", "task_done", "rollback plan"),
    event("03-06", "dave", "append", "Cost review", "The monthly AWS bill is 84,000 pounds."),
    event("03-14", "bob", "capture", "episodic", "Router outage of 14 March",
          "The router was down for 38 minutes.\n\nThe cause was an expired internal certificate "
          "on the database connection."),
    event("03-15", "alice", "task_add", "Add expiry alerts for internal certificates",
          assignee="carol", due="2023-04-14"),
    event("03-31", "alice", "rollup", "month"),
    event("04-12", "carol", "task_done", "expiry alerts"),
    event("04-18", "carol", "append", "Backups", "Database snapshots are kept for 35 days.",
          replaces="14 days"),
    event("05-02", "alice", "edit", "DocumentDB migration", set={"owner": "carol"}),
    event("05-02", "alice", "log", "Carol takes over the DocumentDB migration, as Bob is on leave"),
    event("05-15", "dave", "append", "Northwind Support", "Their invoices are due in 45 days.",
          replaces="30 days"),
    event("05-22", "dave", "capture", "decision", "Run Redis ourselves again",
          "## Context\n\nManaged Redis was the third largest item on our bill.\n\n## Decision\n\n"
          "We run Redis on our own reserved instances, because that halves its cost.",
          supersedes="ADR 25"),
    event("06-05", "bob", "append", "On-call",
          "The on-call shift changes every Wednesday at 10:00.", replaces="every Monday"),
    event("06-20", "dave", "append", "Cost review", "The monthly AWS bill is 66,000 pounds.",
          replaces="84,000"),
    event("06-28", "dave", "edit", "Cost review", set={"status": "done"}),
    event("06-30", "alice", "rollup", "quarter"),
    event("07-11", "bob", "append", "Backups", "Snapshots are copied to the Frankfurt region."),
    event("07-12", "carol", "forget", "Backups", text="Frankfurt", reason="that was only a plan"),
    event("07-24", "alice", "edit", "Deploy to production", old="16:00", new="15:00"),
    event("08-08", "dave", "append", "Northwind Support", "Our contact there is Tom Okafor.",
          replaces="Priya Nair"),
    event("08-21", "carol", "edit", "Security group clean-up", set={"status": "done"}),
    *project("09-04", "bob", "Log retention", "Keep fewer logs, and keep them in cheaper storage.",
             owner="bob", due="2023-11-15"),
    event("09-12", "alice", "capture", "meeting", "Autumn planning 2023-09-12", AUTUMN_PLANNING),
    event("09-18", "carol", "edit", "DocumentDB migration", set={"status": "blocked"}),
    event("09-18", "carol", "append", "DocumentDB migration",
          "This is blocked because Licensify uses a query operator that DocumentDB lacks."),
    event("09-29", "alice", "rollup", "month"),
    event("10-03", "alice", "task_add", "Does the audit need the bastion logs?", assignee="carol"),
    event("10-05", "carol", "task_done", "bastion logs", "Yes, for the last 90 days."),
    event("10-16", "alice", "edit", "Puppet upgrade", set={"owner": "bob"}),
    event("10-24", "bob", "task_assign", "Carrenza runbooks", "dave"),
    event("11-07", "alice", "task_add", "Renew the Northwind contract", assignee="dave",
          due="2023-12-01", note="Northwind Support"),
    event("11-20", "bob", "log", "moved the access logs to Glacier"),
    event("12-11", "bob", "edit", "Log retention", set={"status": "blocked"}),
    event("12-11", "bob", "append", "Log retention", "This waits for an answer from the lawyers."),
    event("12-12", "carol", "append", "Backups", "Restores are rehearsed every month.",
          replaces="every quarter"),
    event("12-13", "dave", "task_add", "Check the year-end freeze dates", assignee="bob"),
    event("12-14", "alice", "rollup", "week"),
    event("12-14", "alice", "save", "Reviewed the year's projects"),
]
# fmt: on
