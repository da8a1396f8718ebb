// Times all that lies beneath it in the chain. The bench puts one outside a plugin and one inside.

import type { Register } from 'claude-code'

export const register: Register = on => {
  const milliseconds: number[] = []

  on('tool.call', async (_, e, next) => {
    const start = performance.now()
    const result = await next(e)
    milliseconds.push(performance.now() - start)
    return result
  })

  on('turn.complete', async ($, e, next) => {
    await $.fs.write(`${$.plugin.root}/times.json`, JSON.stringify(milliseconds))
    return next(e)
  })
}
