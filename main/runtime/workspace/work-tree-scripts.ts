// Bash, for `GitShell`. Each starts at the top of the work tree, with Belay's own index in $GIT_INDEX_FILE.

/** Git walks past a `.git` in a folder that it tracks, and `git clean` leaves it there. */
const forEachHiddenRepository = (action: string): string => `
while IFS= read -r -d '' folder; do
  if [ -e "$folder/.git" ] || [ -L "$folder/.git" ]; then ${action}; fi
done < <(git ls-tree -r -d -z --name-only "$tree")`;

/**
 * Prints the new and changed files that are past the limit, and adds them to `skip`, before git can copy them. One that
 * LFS keeps is let through. So is one that was that large already, if it has only moved, or grown by less than the limit.
 */
const skipOversized = `
skip=()
if [ -f "$GIT_INDEX_FILE.limit" ]; then
  read -r limit <"$GIT_INDEX_FILE.limit"
  git ls-files -z --others --modified --exclude-standard >"$GIT_INDEX_FILE.changed"
  if [ -s "$GIT_INDEX_FILE.changed" ]; then
    while IFS= read -r -d '' path; do
      path=\${path#./}
      if git config filter.lfs.process >/dev/null && [[ $(git check-attr filter -- "./$path") = *': lfs' ]]; then continue; fi
      old=$(git cat-file -s ":0:$path" 2>/dev/null) || old=0
      if [ "$old" -gt "$limit" ] && [ $(wc -c <"./$path") -le $((old + limit)) ]; then continue; fi
      if [ -n "$(git ls-files --deleted)" ] && git ls-files --stage | grep -qF " $(git hash-object --no-filters -- "$path") "; then continue; fi
      skip+=(":(exclude,literal)$path"); printf '%s\\0' "$path"
    done < <(xargs -0 bash -c 'find "\${@/#/./}" -prune -type f -size +"$0"c -print0 2>/dev/null; :' "$limit" <"$GIT_INDEX_FILE.changed")
  fi
fi`;

/**
 * Stages every file, and prints what it leaves out. That includes new nested repositories, with a slash at the end: once one is in the index, `git add`
 * runs git inside it. Searching for them first would walk the tree twice, so that is done only if git complains of a
 * trial on a copy of the index, which it does of every nested repository.
 */
export const stage = `${skipOversized}
trial=$GIT_INDEX_FILE.trial
if ln -f "$GIT_INDEX_FILE" "$trial" 2>/dev/null && said=$(GIT_INDEX_FILE=$trial git add --all -- . "\${skip[@]}" 2>&1) && [ -z "$said" ]; then
  [ "$trial" -ef "$GIT_INDEX_FILE" ] || mv -f "$trial" "$GIT_INDEX_FILE"
else
  rm -f "$trial.lock"
  while IFS= read -r -d '' path; do skip+=(":(exclude,literal)\${path%/}"); printf '%s\\0' "$path"; done \\
    < <(git ls-files -z --others --killed --exclude-standard | grep -z '/$')
  git add --all -- . "\${skip[@]}"
fi
# A .gitignore outranks Belay's own excludes, and the agent can write one.
if [ -s "$GIT_INDEX_FILE.copies" ]; then git update-index --force-remove -z --stdin <"$GIT_INDEX_FILE.copies"; fi`;

/** Prints what it leaves out, then the tree. */
export const snapshot = `${stage}
git write-tree`;

/** Prints nothing if the files match the index. */
export const differences = 'git add --all --dry-run 2>&1 || echo failed';

export const untracked = `
git ls-files -z --others --exclude-standard --directory --no-empty-directory
tree=$(git write-tree)
${forEachHiddenRepository(`printf '%s\\0' "$folder/.git"`)}`;

export const checkout = 'git read-tree --reset -u "$1"';

/** Takes a tree, and more flags for `git clean`. */
export const scrub = `${checkout}
tree=$1; shift
# Some installers and tests leave read-only folders.
git clean -ffdq "$@" 2>/dev/null || { find . -type d ! -perm -700 -exec chmod u+rwx {} \\;; git clean -ffdq "$@"; }
${forEachHiddenRepository('rm -rf -- "$folder/.git"')}`;

/** Takes a tree, reads edits to it, and prints the result. */
export const editTree = `
export GIT_INDEX_FILE=$GIT_INDEX_FILE.edit
rm -f "$GIT_INDEX_FILE.lock"
git read-tree "$1"
git update-index --replace -z --index-info
git write-tree`;

/** Takes a path and reads its content. Stages that, checks it out, and prints the tree. */
export const putFile = `
blob=$(git hash-object -w --no-filters --stdin)
git update-index --add --replace --cacheinfo 100644 "$blob" "$1"
git checkout-index --force -- "$1" &
git write-tree
wait $!`;

/** Takes pairs of a folder and its tree. Each has an index of its own, so that its own attributes apply. */
const forEachSubmodule = (action: string): string => `
top=$(pwd -P) indexes=$GIT_INDEX_FILE.submodule
for ((at = 0; $# > 0; at++)); do
  cd -P -- "$top/$1"
  [ "$PWD" = "$top/$1" ] || { echo "the submodule $1 has been replaced with a link" >&2; exit 1; }
  export GIT_WORK_TREE=$PWD GIT_INDEX_FILE=$indexes-$at
  ${action}
  shift 2
done`;

export const fillSubmodules = forEachSubmodule(`
  rm -rf .git "$GIT_INDEX_FILE.lock"
  git read-tree --reset -u "\${2:-$(git mktree </dev/null)}"
  git clean -ffdqx`);

/** Prints the submodules whose files are not as they were filled. */
export const changedSubmodules = forEachSubmodule(`
  if [ -n "$(git ls-files --others --modified --directory --no-empty-directory)" ]; then printf '%s\\0' "$1"; fi`);

/** Reads paths. A link among a path's folders would lead out of the work tree, so it goes first. */
const forEachPath = (action: string): string => `
at=0
while IFS= read -r -d '' path; do
  above=.; rest=$path
  while [[ $rest = */* ]]; do
    above=$above/\${rest%%/*}; rest=\${rest#*/}
    if [ -L "$above" ]; then rm -- "$above"; fi
  done
  rm -rf -- "$path"
  ${action}
  at=$((at + 1))
done`;

export const remove = forEachPath('');

/** Takes a folder of files named 0, 1 and so on, and moves them to the paths that it reads. */
export const moveIn = forEachPath('mkdir -p -- "$above"; mv -- "$1/$at" "$path"');
