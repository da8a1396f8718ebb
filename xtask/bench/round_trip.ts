// A mod that shows the least that any guard with a held child must cost.
//
// Before an edit it sends one line to `cat`, and waits for that to come back.

import type { Child, Register } from 'claude-code'

export const register: Register = on => {
  let token: Child | undefined

  on('tool.call', { tool: ['Edit', 'Write'] }, async ($, e, next) => {
    token ??= (await $.process.open({ argv: ['cat'] })).token
    await $.process.send({ token, text: `${e.file_path}\n` })
    await $.process.read({ token })
    return next(e)
  })
}
