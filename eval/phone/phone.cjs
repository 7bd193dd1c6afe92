// One step on a phone, by isomorphic-git, in the order in which Obsidian Git takes them.
//
//     node phone.cjs clone FOLDER URL
//     node phone.cjs sync FOLDER blind|markers
//
// After a conflict, "blind" leaves the phone's files as they were, and "markers" writes the
// merge into them. Either way the next commit gets both parents. Prints "conflict" if one arose.
const fs = require("node:fs");
const git = require("isomorphic-git");
const http = require("isomorphic-git/http/node");

const [step, dir, argument] = process.argv.slice(2);
const clone = { fs, http, dir, author: { name: "bob", email: "bob@example.com" } };

async function commitEverything(parent) {
  const changed = (await git.statusMatrix(clone)).filter(
    ([, head, live, staged]) => head !== 1 || live !== 1 || staged !== 1,
  );
  for (const [filepath, , live] of changed) {
    await (live ? git.add : git.remove)({ ...clone, filepath });
  }
  if (changed.length || parent) await git.commit({ ...clone, message: "vault backup", parent });
}

async function sync(mode) {
  await commitEverything();
  await git.fetch(clone);
  try {
    const abortOnConflict = mode === "blind";
    await git.merge({ ...clone, ours: "main", theirs: "origin/main", abortOnConflict });
    await git.checkout({ ...clone, ref: "main" });
  } catch (error) {
    if (error.code !== "MergeConflictError") throw error;
    console.log("conflict");
    const parents = ["main", "origin/main"].map((ref) => git.resolveRef({ ...clone, ref }));
    await commitEverything(await Promise.all(parents));
  }
  await git.push(clone);
}

const running = step === "clone" ? git.clone({ ...clone, url: argument }) : sync(argument);
running.catch((error) => {
  console.error(error);
  process.exit(1);
});
