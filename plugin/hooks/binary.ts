// Finds this machine's binary among those that the plugin ships.

/** Claude Code 2.1.287 lets no `$` cross an import, so the caller lends the calls. */
export type Machine = {
  /** `$.plugin.root` */
  root: string
  /** `$.process.run` */
  run: (argv: string[]) => Promise<{ stdout: string }>
  /** `$.fs.exists` */
  exists: (path: string) => Promise<boolean>
  /** `$.env.get('PROCESSOR_ARCHITECTURE')` */
  windowsProcessor: () => Promise<string | undefined>
}

const SYSTEMS: Record<string, string> = { Linux: 'linux', Darwin: 'macos', Windows: 'windows' }

const PROCESSORS: Record<string, string> = {
  x86_64: 'x64',
  AMD64: 'x64',
  aarch64: 'arm64',
  arm64: 'arm64',
  ARM64: 'arm64',
}

/** The binary's path. Throws one line where the plugin has none for this machine. */
export async function findBinary(machine: Machine): Promise<string> {
  // `$.session.machine` would spare a process, but the oldest supported versions lack it.
  const [system = '', processor = ''] = machine.root.startsWith('/')
    ? (await machine.run(['uname', '-sm'])).stdout.trim().split(' ')
    : ['Windows', await machine.windowsProcessor()]
  if (!SYSTEMS[system] || !PROCESSORS[processor]) {
    throw new Error(`${system} ${processor} is not supported, only Linux, macOS and Windows on x64 and arm64`)
  }
  const platform = `${SYSTEMS[system]}-${PROCESSORS[processor]}`
  const path = `${machine.root}/native/${platform}/collision-guard${system === 'Windows' ? '.exe' : ''}`
  if (!(await machine.exists(path))) {
    throw new Error(`this copy has no binary for ${platform}; install the plugin again from a release with all platforms`)
  }
  return path
}

/** One line for an error from starting the binary. Some ways to unpack a zip drop the run bit. */
export function whyNotStarted(path: string, error: unknown): string {
  const reason = error instanceof Error ? error.message : String(error)
  const quoted = `'${path.replaceAll("'", "'\\''")}'`
  return reason.includes('EACCES') ? `the binary may not be run; fix that with: chmod +x ${quoted}` : reason
}
