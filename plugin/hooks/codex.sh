# Each of Codex's hooks reads this into its own shell, which then becomes the binary.
#
# The launcher in bin/ would start three more programs for each hook. Bash and zsh know the platform
# without those. Any other shell, and a copy that lacks the binary, is left to the launcher.

case ${OSTYPE-} in
    linux*) system=linux ;;
    darwin*) system=macos ;;
    *) system=unknown ;;
esac
case ${CPUTYPE:-${HOSTTYPE-}} in
    x86_64) processor=x64 ;;
    aarch64 | arm64) processor=arm64 ;;
    *) processor=unknown ;;
esac

binary=$PLUGIN_ROOT/native/$system-$processor/collision-guard
[ -x "$binary" ] || binary=$PLUGIN_ROOT/bin/collision-guard
exec "$binary" codex-hook
