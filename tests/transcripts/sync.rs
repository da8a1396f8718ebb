//! `sync`. The remote is a bare repository in the story's home, and `~/other` is a colleague's clone.

use story::{Chat, INDEX, Story};

const STATE: &str = "git log --graph --format='%s (%an)'; git status --short";
const INDEX_JS: &str = "echo HEAD: $(git show HEAD:index.js); echo staged: $(git show :index.js); echo disk: $(cat index.js)";

fn quietly(story: &Story, script: &str) -> String {
    let output = story.command("bash").args(["-ec", script]).output().unwrap();
    assert!(output.status.success(), "{script}: {output:?}");
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn add_remote(story: &Story) {
    quietly(
        story,
        "git clone -q --bare . ~/remote; git remote add origin ~/remote; git fetch -q
         git branch -qu origin/main; git clone -q ~/remote ~/other
         git -C ~/other config user.name Colleague",
    );
}

fn colleague_pushes(story: &Story, script: &str) {
    story.tell(&format!("a colleague pushes: {script}"));
    quietly(
        story,
        &format!("cd ~/other; {script}; git add -A; git commit -qm Incoming; git push -q"),
    );
}

/// Runs `sync`, which must fail and change nothing. Returns the commands that it suggests.
fn refused_sync(story: &Story, chat: &mut Chat) -> Vec<String> {
    const EVERYTHING: &str =
        "git rev-parse HEAD; git ls-files -s; git status -s --ignored; git diff";
    let before = quietly(story, EVERYTHING);
    let outcome = chat.sh("collision-guard sync");
    assert!(outcome.failed, "{}", story.transcript());
    assert_eq!(quietly(story, EVERYTHING), before);
    outcome.output.lines().filter_map(|line| line.strip_prefix("  ")).map(str::to_owned).collect()
}

story!(uncommitted_work_stays_where_it_was_and_whose_it_was, |story, a, b| {
    add_remote(story);
    a.edit("src/util.js", "one", "ONE");
    a.sh("collision-guard commit -m Login");
    a.edit("index.js", "one", "ONE");
    a.sh("git add index.js");
    a.edit("index.js", "five\n", "");
    b.will("Proceed").edit("index.js", "seven", "SEVEN");
    story.person("sed -i s/ten/TEN/ index.js");
    colleague_pushes(story, "sed -i 's/two/2/; s/six/6/' index.js; sed -i s/ten/10/ src/util.js");
    b.sh("git pull --rebase --autostash");
    b.sh("collision-guard sync");
    story.person(&format!(
        "{STATE}; {INDEX_JS}; collision-guard who index.js; collision-guard restore"
    ));
    a.read();
    b.sh("git reset --soft HEAD^");
    b.sh("collision-guard commit -m Typos");
    a.sh("collision-guard commit -m More");
    story.person(INDEX_JS);
    b.sh("collision-guard sync");
});

story!(replayed_commits_are_as_a_rebase_would_make_them, |story, a, b| {
    add_remote(story);
    quietly(
        story,
        r"printf '#!/bin/sh\ncat >/dev/null; echo >&2; echo \[GNUPG:] SIG_CREATED D >&2; echo -----BEGIN PGP SIGNATURE-----; echo signed\n' > ~/gpg
          chmod +x ~/gpg; git config -f ~/signing gpg.program ~/gpg; git config -f ~/signing commit.gpgSign true
          sed -i s/one/1/ index.js; git commit -qam 'Pushed by the colleague too'
          sed -i s/five/5/ index.js; git commit -qam 'Part of what the colleague pushed'
          echo new > new.js; git add new.js
          git commit -q --author 'Ann <ann@example.invalid>' --date '1700000000 +0200' -m Subject -m '# Body'
          git commit -q --allow-empty -m Empty; git branch bookmark; git config rebase.updateRefs true
          git config --global includeIf.gitdir:~/repo/.path ~/signing",
    );
    colleague_pushes(story, "sed -i s/one/1/ index.js");
    colleague_pushes(story, "sed -i 's/five/5/; s/ten/10/' index.js");
    a.sh("collision-guard sync");
    story.person(&format!("{STATE}; git cat-file commit HEAD^ | tail -n +3; git rev-list --count bookmark; git worktree list | wc -l | xargs"));
    // Neither chat has become the owner of the person's commits.
    b.sh("git commit -q --amend --allow-empty -m Reworded");
});

story!(a_worktrees_commits_come_back_on_top, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    a.sh("collision-guard worktree side >/dev/null");
    a.cd(".claude/worktrees/side");
    a.sh("collision-guard commit -m Side");
    b.edit("src/util.js", "ten", "TEN");
    b.sh("collision-guard commit -m Main");
    story.person("sed -i s/two/TWO/ index.js");
    a.cd(".");
    a.sh("collision-guard sync worktree-side");
    story.person(&format!("{STATE}; {INDEX_JS}"));
    b.read();
    b.sh("git commit --amend -m Mine");
    a.sh("collision-guard sync worktree-side");
    a.sh("collision-guard sync nothing; collision-guard sync");
    a.cd(".claude/worktrees/side");
    a.sh(&format!("collision-guard sync main; {STATE}"));
});

story!(a_local_merge_is_kept_and_a_forced_push_is_followed, |story, a, b| {
    add_remote(story);
    colleague_pushes(story, "echo first > new.js");
    a.sh("collision-guard sync");
    quietly(
        story,
        "cd ~/other; echo second > new.js; git commit -qa --amend -m Amended; git push -qf",
    );
    a.sh("collision-guard sync");
    quietly(
        story,
        "git switch -qc side; git commit -q --allow-empty -m Side; git switch -q main; git merge -q --no-ff side",
    );
    colleague_pushes(story, "echo third > new.js");
    a.sh("collision-guard sync");
    story.person(STATE);
});

story!(the_steps_for_a_conflict_work_as_printed, |story, a, b| {
    add_remote(story);
    a.edit("index.js", "one", "ONE");
    a.edit("src/index.js", "one", "ONE");
    b.edit("src/util.js", "one", "ONE");
    story.person("echo mine > 'my notes'; echo secret > .env; echo '*.log' >> .gitignore");
    colleague_pushes(
        story,
        "sed -i s/one/1/ index.js src/util.js; sed -i s/ten/10/ src/index.js; echo theirs > 'my notes'; echo public > .env; git add -f .env; git rm -q .gitignore",
    );
    let mut output = String::new();
    for step in refused_sync(story, &mut b) {
        let mut outcome = b.sh(&step);
        if outcome.refused.is_some() {
            outcome = b.will("Proceed").sh(&step);
        }
        output = outcome.output;
    }
    let steps = refused_sync(story, &mut b);
    assert!(output.contains(&steps[0]));
    b.sh(&steps[0]);
    b.write(".claude/worktrees/sync-1/index.js", &INDEX.replace("one", "ONE 1"));
    b.write(".claude/worktrees/sync-1/src/util.js", &INDEX.replace("one", "ONE 1"));
    b.sh("git -C .claude/worktrees/sync-1 add index.js src/util.js .gitignore");
    assert!(!b.sh(&steps[1]).failed, "{}", story.transcript());
    story.person(&format!(
        "{STATE}; git branch; cat .env.before-sync 'my notes.before-sync'; collision-guard who src/index.js"
    ));
    a.read();
});

story!(
    #[cfg(unix)]
    renames_deletions_modes_links_and_binary_files,
    |story, a, b| {
        quietly(
            story,
            r"printf '\0old' > logo.png; printf '\0old' > icon.png; ln -s index.js link; echo file > place
          mkdir folder gone; echo in folder > folder/file; echo gone > gone/file; echo key > private; chmod 600 private
          seq 20 > numbers; git add -A; git commit -qm Kinds",
        );
        add_remote(story);
        a.edit("numbers", "3\n", "three\n");
        a.sh("git add numbers");
        b.will("Proceed").edit("numbers", "9\n", "nine\n");
        a.edit("index.js", "one", "ONE");
        story.person("chmod +x logo.png");
        colleague_pushes(
            story,
            r"git mv numbers src/moved; sed -i s/^10/ten/ src/moved; chmod +x index.js; printf '\0new' > logo.png; ln -sf src link; rm -r place folder gone; mkdir place; echo a > place/file; echo b > folder; echo new key > private; mkdir module; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),module",
        );
        b.sh("collision-guard sync");
        story.person("git status --short; git diff --summary; git diff-files --name-only; ls -F; readlink link; tail -c3 logo.png; echo; find private -perm 600");
        story.person("echo $(git show :src/moved); echo $(cat src/moved); collision-guard who src/moved; collision-guard restore");
        a.read();
        a.sh("collision-guard commit -m Login");
        b.sh("collision-guard commit -m Typos");

        story.person(r"printf '\0mine' > icon.png; echo mine > place/mine");
        colleague_pushes(story, r"printf '\0new' > icon.png; rm -r place; echo file > place");
        refused_sync(story, &mut b);
    }
);

story!(line_ends_and_filters_are_gits, |story, a, b| {
    quietly(
        story,
        r"git config --global filter.rot.clean 'tr a-z n-za-m'; git config --global filter.rot.smudge 'tr a-z n-za-m'
          printf '*.js text eol=crlf\n*.rot filter=rot\n' > .gitattributes; cp index.js text.rot
          git add -A; git commit -qm Attributes; rm index.js src/*.js; git checkout -q .",
    );
    add_remote(story);
    a.edit("index.js", "one", "ONE");
    a.edit("text.rot", "one", "first");
    a.sh("git add text.rot");
    colleague_pushes(story, "sed -i s/two/second/ index.js src/util.js text.rot");
    b.sh("collision-guard sync");
    for path in ["index.js", "src/util.js", "text.rot"] {
        story.show(path);
    }
    story.person("git status --short; collision-guard who index.js; collision-guard who text.rot");
    a.sh("collision-guard commit -m Login");
});

story!(a_change_that_git_was_told_to_overlook_is_not_overwritten, |story, a, b| {
    add_remote(story);
    story.person("git update-index --assume-unchanged index.js; echo mine >> index.js");
    colleague_pushes(story, "sed -i s/one/1/ index.js");
    refused_sync(story, &mut a);
});

story!(
    #[cfg(unix)]
    a_write_or_a_commit_in_the_middle_of_it_is_kept,
    |story, a, b| {
        add_remote(story);
        a.edit("index.js", "one", "ONE");
        colleague_pushes(story, "sed -i s/five/5/ index.js src/index.js src/util.js");
        // This git lets somebody else in once, just before the first file is replaced or just after the last.
        let real_git = quietly(story, "command -v git");
        story.put(
        "../bin/git",
        format!(
            "#!/bin/sh\ncase \"$*\" in *'ls-files --stage'*) if grep -qs \"$WHEN\" \"$IN\" && mkdir ~/\"$ONCE\" 2>/dev/null; then sh -c \"$RUN\" >/dev/null; fi;; esac\nexec {} \"$@\"\n",
            real_git.trim()
        ),
    );
        quietly(story, "chmod +x ~/bin/git");
        story.person("PATH=~/bin:$PATH ONCE=write WHEN=false IN=.git/collision-guard-sync.json RUN='echo late >> src/util.js' collision-guard sync");
        story.show("src/util.js");
        colleague_pushes(story, "sed -i s/two/2/ src/util.js");
        story.person("PATH=~/bin:$PATH ONCE=open WHEN=2 IN=src/util.js RUN='echo later >&9' collision-guard sync 9>> src/util.js");
        story.show("src/util.js");
        colleague_pushes(story, "sed -i s/three/3/ index.js");
        story.person("PATH=~/bin:$PATH ONCE=commit WHEN=3 IN=index.js RUN='git commit -m Late src/util.js' collision-guard sync");
        story.person(&format!("{STATE}; {INDEX_JS}; collision-guard who index.js"));
        a.read();
    }
);

story!(where_the_ledger_cannot_be_written_the_chats_own_process_records_it, |story, a, b| {
    add_remote(story);
    a.edit("src/util.js", "one", "ONE");
    a.sh("collision-guard commit -m Login");
    a.edit("index.js", "one", "ONE");
    colleague_pushes(story, "git mv index.js main.js; sed -i s/two/2/ main.js");
    // What is written to a copy of the ledger is as good as not written.
    quietly(story, "cp -R ~/.claude/mods-data/collision-guard ~/copy");
    b.sh("COLLISION_GUARD_DIR=~/copy collision-guard sync");
    a.read();
    b.sh("collision-guard who main.js");
    b.sh("git commit --amend -m Mine");
});

#[test]
fn it_works_with_reftable() {
    let story = &Story::bare();
    let init = story.command("git").args(["init", "-qb", "main", "--ref-format=reftable"]).output();
    // Git has had this format since 2.45.
    if !init.unwrap().status.success() {
        return;
    }
    quietly(story, "echo start > file; git add -A; git commit -qm Start");
    add_remote(story);
    colleague_pushes(story, "echo theirs > file");
    quietly(story, "echo ours > other; git add -A; git commit -qm Ours; collision-guard sync");
    assert_eq!(
        quietly(story, "git log --format=%s; git status --short"),
        "Ours\nIncoming\nStart\n"
    );
}

/// The first command that `message` suggests.
fn suggestion(message: &str) -> &str {
    message.lines().find_map(|line| line.strip_prefix("  ")).expect(message)
}

#[test]
fn the_second_step_stops_while_a_conflict_remains() {
    let story = &Story::default();
    let mut a = story.chat("a", "Refactor the login flow");
    add_remote(story);
    colleague_pushes(story, "sed -i s/one/1/ index.js");
    a.edit("index.js", "one", "ONE");
    a.sh("git commit -qam Login");
    let steps = refused_sync(story, &mut a);
    a.sh(&steps[0]);
    assert!(a.sh(&steps[1]).failed, "{}", story.transcript());
    assert_eq!(story.get("index.js"), INDEX.replace("one", "ONE"));
}

#[test]
fn the_suggested_sync_brings_in_what_the_refused_command_named() {
    let table = [
        (
            "git pull --rebase --autostash origin main",
            "git fetch origin && collision-guard sync origin/main",
        ),
        (
            "git fetch -q && git rebase --autostash origin/main",
            "git fetch -q && collision-guard sync origin/main",
        ),
        (
            "git fetch && git merge --autostash origin/main",
            "git fetch && collision-guard sync origin/main",
        ),
        (
            "git pull --autostash ../remote main",
            "git fetch ../remote main && collision-guard sync FETCH_HEAD",
        ),
    ];
    for (refused, expected) in table {
        let story = &Story::default();
        let mut a = story.chat("a", "Refactor the login flow");
        let mut b = story.chat("b", "Fix the typos");
        add_remote(story);
        quietly(story, "git switch -qc feature; git push -qu origin feature");
        colleague_pushes(story, "echo new > new.js");
        a.edit("index.js", "one", "ONE");
        let refusal = b.sh(refused).refused.expect(refused);
        assert_eq!(suggestion(&refusal), expected);
        b.sh(expected);
        assert_eq!(story.get("new.js"), "new\n", "{}", story.transcript());
    }
}

#[test]
fn when_git_stops_over_a_peers_changes_the_model_is_told_of_sync_once() {
    for command in
        ["git pull --rebase", "git pull", "git merge origin/main", "git rebase origin/main"]
    {
        let story = &Story::default();
        let mut a = story.chat("a", "Refactor the login flow");
        let mut b = story.chat("b", "Fix the typos");
        add_remote(story);
        colleague_pushes(story, "sed -i s/ten/10/ index.js");
        quietly(story, "git fetch -q");
        a.edit("index.js", "one", "ONE");
        let notes = b.sh(command).notes;
        assert_eq!(notes.len(), 1, "{}", story.transcript());
        assert!(b.sh(command).notes.is_empty(), "{}", story.transcript());
        b.sh(suggestion(&notes[0]));
        assert_eq!(story.get("index.js"), INDEX.replace("one", "ONE").replace("ten", "10"));
    }
}

story!(the_steps_are_in_the_language_of_the_chats_shell, |story, a, b| {
    const SYNC: &str = "COLLISION_GUARD_SHELL=PowerShell collision-guard sync";
    add_remote(story);
    colleague_pushes(story, "sed -i s/one/1/ index.js; echo theirs > 'new [1].js'");
    story.person("echo mine > 'new [1].js'");
    a.sh(SYNC);
    a.edit("index.js", "one", "ONE");
    a.sh("git commit -qam Login");
    a.sh(SYNC);
});

story!(an_incoming_commit_is_not_the_work_of_the_chat_that_syncs, |story, a, b| {
    add_remote(story);
    b.edit("index.js", "one\n", "import\none\n");
    b.edit("index.js", "ten", "TEN");
    colleague_pushes(story, "sed -i '1i import' index.js");
    a.sh("collision-guard sync && node -e 1");
    b.read();
    assert!(!story.transcript().contains("took"), "{}", story.transcript());
    assert!(a.sh("collision-guard commit --amend -m Mine").failed);
});

story!(only_the_chat_whose_lines_conflict_is_asked_to_commit, |story, a, b| {
    add_remote(story);
    a.edit("index.js", "one", "ONE");
    b.will("Proceed").edit("index.js", "ten", "TEN");
    colleague_pushes(story, "sed -i s/ten/10/ index.js");
    assert_eq!(refused_sync(story, &mut b).len(), 2, "{}", story.transcript());
});

story!(uncommitted_work_in_the_other_worktree_is_pointed_out, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    a.sh("collision-guard worktree side");
    assert!(a.sh("collision-guard sync worktree-side").output.contains("uncommitted"));
});
