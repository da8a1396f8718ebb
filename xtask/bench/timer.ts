// A mod that times each tool call, including the hooks of the plugins that were loaded after it.
//
// The bench loads one before the plugin that it measures and one after. The difference between
// their times is what that plugin took. The times are saved to `times.json` when the turn ends.

import type { Register } from 'claude-code'

export const register: Register = on => {
  const milliseconds: number[] = []
  let millisecondsOfCheck: number = 0

  on('tool.call', async (_, e, next) => {
    millisecondsOfCheck = 0
    const start = performance.now()
    const result = await next(e)
    milliseconds.push(performance.now() - start + millisecondsOfCheck)
    return result
  })

  // This event comes inside the call, where both timers see all of it. So a plugin's hook for it
  // shows in their difference only if the event is timed by itself too.
  on('tool.check', async (_, e, next) => {
    const start = performance.now()
    const permission = await next(e)
    millisecondsOfCheck = performance.now() - start
    return permission
  })

  on('turn.complete', async ($, e, next) => {
    await $.fs.write(`${$.plugin.root}/times.json`, JSON.stringify(milliseconds))
    return next(e)
  })
}
