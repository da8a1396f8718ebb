# Builds one folder for each scene. A peer's uncommitted lines hold the word WIP.
set -e
mkdir base && cd base
git init -q --template= -b main repo && cd repo
mkdir -p src docs lib 'app/[id]'
for file in mine.txt both.txt clean.txt src/mod.txt src/own.txt lib/staged.txt lib/gone.txt \
    docs/guide.md 'app/[id]/a b.tsx'; do seq 9 | sed "s|^|$file |" > "$file"; done
echo '*.log' > .gitignore
git add -A && git commit -qm first && git branch old
git switch -qc clash && echo clash > clean.txt && git commit -qam clash
git switch -qc blocks main && echo other >> src/mod.txt && git commit -qam blocks
git switch -qc ahead main && echo ahead > ahead.txt && git add . && git commit -qm ahead
git switch -qc side main && echo side > side.txt && git add . && git commit -qm side && git tag peer-side
git switch -q main && echo peer > clean.txt && git commit -qam peer && git tag peer-main
git switch -qc next && echo next > next.txt && git add . && git commit -qm next && git switch -q main
git clone -q --bare --template= . ../origin.git && git -C ../origin.git branch remote-only old
git -C ../origin.git update-ref refs/heads/main old
git remote add origin ../origin.git && git fetch -q && git branch -qu origin/main
echo peer >> docs/guide.md && git stash -q && git tag peer-stash stash
git worktree add -q ../theirs -b theirs old && echo WIP >> ../theirs/both.txt
git worktree add -q ../spare -b spare
git config alias.sweep 'add -A' && git config alias.st status && git config alias.ci commit
git config alias.nuke '!git reset --hard && git clean -fd' && git config alias.again sweep
cd ../..

scene() { cd "$HOME" && cp -R base "$1" && cd "$1/repo"; }
scene committed
scene dirty
echo WIP | tee -a src/mod.txt lib/staged.txt both.txt 'app/[id]/a b.tsx' lib/added.txt new.txt
mkdir fresh && echo WIP | tee fresh/deep.txt peer.log
git add lib both.txt && echo WIP again >> both.txt && rm lib/gone.txt
echo own | tee -a mine.txt src/own.txt docs/guide.md docs/own.md own.log
scene unstaged
echo WIP >> src/mod.txt && mkdir fresh && echo WIP > fresh/deep.txt && echo own >> mine.txt
scene merging
git merge -q clash || echo WIP > clean.txt && git add clean.txt
scene picking
git cherry-pick clash || echo WIP > clean.txt && git add clean.txt
scene rebasing
git rebase -q main clash || echo WIP >> src/mod.txt
