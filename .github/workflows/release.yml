name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

concurrency: release

jobs:
  test:
    uses: ./.github/workflows/test.yml

  release:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup toolchain install 1.95.0 --profile minimal
      - run: rustup default 1.95.0
      - run: pip install cargo-zigbuild==0.24.1 ziglang==0.15.2
      - run: cargo xtask dist --all

      - name: Check that the tag is the version
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version dist/collision-guard/.claude-plugin/plugin.json)"

      - name: Publish the zips
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*.zip dist/SHA256SUMS

      # Each release is a child of the last, so that users' clones can pull it.
      - name: Publish the marketplace on the release branch
        run: |
          parent=()
          if git ls-remote --exit-code origin refs/heads/release; then
            git fetch --depth=1 origin refs/heads/release
            parent=(-p FETCH_HEAD)
          fi
          export GIT_DIR="$PWD/.git" GIT_WORK_TREE="$PWD/dist" GIT_INDEX_FILE="$RUNNER_TEMP/index"
          git -C dist add .claude-plugin collision-guard
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          commit=$(git commit-tree "${parent[@]}" -m "Release $GITHUB_REF_NAME" "$(git write-tree)")
          git push origin "$commit:refs/heads/release"
