// Copied beside the plugin's binary.ts and run by `claude plugin test`.

import { expect, test } from 'claude-code/testing'
import { findBinary } from './binary.ts'

const CASES: [root: string, machine: string, expected: string][] = [
  ['/p', 'Linux x86_64', '/p/native/linux-x64/collision-guard'],
  ['/p', 'Linux aarch64', '/p/native/linux-arm64/collision-guard'],
  ['/p', 'Darwin arm64', '/p/native/macos-arm64/collision-guard'],
  ['C:\\p', 'AMD64', 'C:\\p/native/windows-x64/collision-guard.exe'],
  ['C:\\p', 'ARM64', 'C:\\p/native/windows-arm64/collision-guard.exe'],
  ['/p', 'Darwin x86_64', 'this copy has no binary for macos-x64'],
  ['/p', 'Linux riscv64', 'Linux riscv64 is not supported'],
  ['/p', 'FreeBSD amd64', 'FreeBSD amd64 is not supported'],
  ['C:\\p', 'x86', 'Windows x86 is not supported'],
]

for (const [root, machine, expected] of CASES) {
  test(`${machine} gives ${expected}`, async () => {
    const found = findBinary({
      root,
      run: async () => ({ stdout: `${machine}\n` }),
      exists: async path => !path.includes('macos-x64'),
      windowsProcessor: async () => machine,
    })
    expect(await found.catch(String)).toContain(expected)
  })
}
