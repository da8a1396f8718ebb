// The least that a plain mod can do: read one shared file before an edit, and rewrite it after.

import type { EngineInterface, Register } from 'claude-code'

type Claims = Record<string, { chat: string; at: number }>

export const register: Register = on => {
  const chat = crypto.randomUUID()

  on('tool.call', async ($, e, next) => {
    if (e.tool !== 'Edit' && e.tool !== 'Write') return next(e)
    const claim = (await read($))[e.file_path]
    if (claim !== undefined && claim.chat !== chat) return { deny: 'Another chat edited this file.' }
    const result = await next(e)
    const claims = { ...(await read($)), [e.file_path]: { chat, at: Date.now() } }
    await $.fs.write(`${$.plugin.root}/../claims.json`, JSON.stringify(claims))
    return result
  })
}

async function read($: EngineInterface): Promise<Claims> {
  return JSON.parse(await $.fs.read(`${$.plugin.root}/../claims.json`)) as Claims
}
