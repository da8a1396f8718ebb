//! Runs the real Claude Code against a scripted model, in a throwaway home.
