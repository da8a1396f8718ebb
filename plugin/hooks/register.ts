// The hooks. They carry messages and open the dialog; every rule and its wording is the binary's.
// Only the lines for a binary that cannot be reached are written here.

import type { EngineInterface, Register, ToolCallInput, ToolCallResult } from 'claude-code'
import { findBinary } from './binary.ts'
import { type Child, Link, later, sendPostponed } from './link.ts'
import type { Ask, Check, Done, Input, Op, Reply, Said } from './wire.ts'

const EDIT_MS = 2_000
const GIT_MS = 10_000
const BACKGROUND_MS = 60_000
const HEARTBEAT_MS = 60_000
/** A failure that comes back after this long is news again. */
const SAME_FAILURE_MS = 3_600_000
/** A send holds 4 MiB, and the binary reads 1 MiB of a command. */
const MAX_INPUT_BYTES = 4_000_000
const MAX_COMMAND = (1 << 20) + 1

const PATH_FIELDS: Record<string, string> = { Edit: 'file_path', Write: 'file_path', NotebookEdit: 'notebook_path' }
const SHELL_TOOLS = ['Bash', 'PowerShell', 'Monitor']

const chat = {
  id: crypto.randomUUID().slice(0, 8),
  session: '',
  name: undefined as string | undefined,
  cwd: '',
  slash: undefined as string | undefined,
}
let link: Link | undefined
let isInTurn = false
let lastFailure: string | undefined
/** When each failure last happened. */
const failures = new Map<string, number>()
const runningAgents = new Set<string>()
/** The calls whose commands still run, by task id. */
const background = new Map<string, string>()
/** Notes that wait for the model's next tool result or prompt, by subagent. */
const notes = new Map<string | undefined, string[]>()
/** The latest dialog on each topic. */
const dialogs = new Map<string, { call: string; said: Promise<Said>; isOpen: boolean }>()

export const register: Register = on => {
  on('session.start', async ($, e, next) => {
    chat.cwd = e.cwd
    const command = {
      description: 'Collision Guard: who changed what, and the settings',
      argumentHint: '[on|off|window|ask|ignore|unignore|allow|who|restore|doctor]',
      immediate: true as const,
    }
    // Claude Code refuses a name that another command or a skill has.
    await $.command.register({ ...command, name: 'guard' }).catch(() => {
      chat.slash = 'collision-guard'
      return $.command.register({ ...command, name: 'collision-guard' })
    })
    const beat = (): void => void request($, { beat: {} }, BACKGROUND_MS)
    beat()
    $.clock.every(HEARTBEAT_MS, beat)
    return next(e)
  })

  on('session.end', async ($, e, next) => {
    await request($, { end: { reason: e.reason } }, EDIT_MS)
    const result = await next(e)
    chat.session = ''
    chat.name = undefined
    return result
  })

  on('prompt.submit', async ($, e, next) => {
    for (const task of background.keys()) {
      if (e.origin.kind === 'task-notification' && e.text.includes(task) && e.text.includes('<status>')) endTask($, task)
    }
    const isUnnamed = chat.name === undefined
    ;[chat.session, chat.cwd] = await Promise.all([$.session.id(), $.session.cwd()])
    const text = isUnnamed ? await masked($, e.text.slice(0, 10_000)) : undefined
    await request($, { prompt: { text, origin: e.origin.kind } }, GIT_MS)
    const context = takeNotes(undefined)
    return next(context.length > 0 ? { ...e, context: [...(e.context ?? []), ...context] } : e)
  })

  on('turn.start', ($, e, next) => {
    isInTurn ||= e.agentId === undefined
    return next(e)
  })

  on('turn.complete', ($, e, next) => {
    if (e.agentId === undefined) isInTurn = false
    else runningAgents.delete(e.agentId)
    return next(e)
  })

  on('command.run', { command: ['guard', 'collision-guard'] }, async ($, e, next) => {
    if (e.command !== (chat.slash ?? 'guard')) return next(e)
    ;[chat.session, chat.cwd] = await Promise.all([$.session.id(), $.session.cwd()])
    const host = { version: (await $.session.version()).version, held: link?.canHold ?? true, failure: lastFailure }
    const reply = await request($, { command: { args: e.args, origin: e.origin.kind, host } }, GIT_MS)
    // During a turn, and on the older versions, a command's text would be sent to the model.
    if ((host.held && !isInTurn) || (await $.session.surfaces()).length === 0) {
      return { text: reply.text ?? lastFailure, isTextDisplayOnly: true }
    }
    // A logged row drops its line ends.
    for (const row of (reply.plain ?? lastFailure ?? '').split('\n')) if (row !== '') $.ui.log(row)
    return {}
  })

  on('tool.call', async ($, e, next) => {
    // The question itself is such a call.
    if (e.tool === 'AskUserQuestion') return next(e)
    if (e.agentId !== undefined) runningAgents.add(e.agentId)
    const check = checkFor(e)
    if (check.path === undefined && check.command === undefined) {
      const [result] = await Promise.all([next(e), request($, { check }, EDIT_MS)])
      if (e.tool === 'TaskStop' && !result.isError) endTask($, e.task_id ?? e.shell_id ?? '')
      return withNotes(result, e.agentId)
    }
    const verdict = await judge($, e, check)
    if (verdict.deny !== undefined) return { deny: [verdict.deny, ...takeNotes(e.agentId)].join('\n\n') }
    if (verdict.done === undefined) return withNotes(await next(e), e.agentId)
    const result = await next(e).catch((error: unknown) => {
      void request($, { done: doneFor(e, check, { deny: String(error) }) }, BACKGROUND_MS)
      throw error
    })
    const { backgroundTaskId, taskId } = (result.result ?? {}) as { backgroundTaskId?: string; taskId?: string }
    const task = backgroundTaskId ?? taskId
    if (task !== undefined) background.set(task, check.call)
    else if (verdict.done === 'await') await request($, { done: doneFor(e, check, result) }, GIT_MS, e.agentId)
    else later(() => void request($, { done: doneFor(e, check, result) }, BACKGROUND_MS, e.agentId))
    return withNotes(result, e.agentId)
  })
}

function checkFor(e: ToolCallInput): Check {
  const fields: Record<string, unknown> = e
  const text = (field: string | undefined): string | undefined => {
    const value = field === undefined ? undefined : fields[field]
    return typeof value === 'string' ? value : undefined
  }
  return {
    call: e.tool_use_id,
    tool: e.tool,
    agent: e.agentId,
    path: text(PATH_FIELDS[e.tool]),
    command: SHELL_TOOLS.includes(e.tool) ? text('command')?.slice(0, MAX_COMMAND) : undefined,
    background: e.tool === 'Monitor' || fields.run_in_background === true || undefined,
  }
}

function inputOf(e: ToolCallInput): Input {
  const { content, old_string, new_string, replace_all } = e as Input
  const input = { content, old_string, new_string, replace_all }
  return new TextEncoder().encode(JSON.stringify(input)).length < MAX_INPUT_BYTES ? input : {}
}

function doneFor(e: ToolCallInput, { call, path }: Check, result: ToolCallResult): Done {
  const failed = result.isError === true || result.deny !== undefined
  if (path !== undefined) return { call, failed, input: e.tool === 'Edit' ? inputOf(e) : {} }
  return { call, failed, output: (result.text ?? result.deny)?.slice(0, 4000), read_only: result.isReadOnly }
}

/** Sends the check until the reply is to run the call or to refuse it. */
async function judge($: EngineInterface, e: ToolCallInput, check: Check): Promise<Reply> {
  const ms = check.command === undefined ? EDIT_MS : GIT_MS
  if (check.command !== undefined) chat.cwd = await $.session.cwd()
  let reply = await request($, { check }, ms)
  while (reply.ask || (reply.more && check.input === undefined)) {
    const { ask } = reply
    if (ask) check.answer = { ticket: ask.ticket, ...(await answerTo($, ask, check)) }
    else check.input = inputOf(e)
    chat.cwd = await $.session.cwd()
    reply = await request($, { check }, ms)
    if (ask && reply.id === undefined) {
      // The person has answered, so a new child gets a try, and a no stands even without one.
      reply = await request($, { check }, ms)
      const said = check.answer?.said
      if (reply.id === undefined && said !== undefined && !ask.passing.includes(said)) return { deny: ask.refusal }
    }
  }
  return reply
}

async function answerTo($: EngineInterface, ask: Ask, check: Check): Promise<Said & { shared: boolean }> {
  const earlier = dialogs.get(ask.topic)
  if (earlier && earlier.call !== check.call && (earlier.isOpen || (await areSiblings($, earlier.call, check)))) {
    return { ...(await earlier.said), shared: true }
  }
  const dialog = { call: check.call, said: open($, ask), isOpen: true }
  dialogs.set(ask.topic, dialog)
  const said = await dialog.said
  dialog.isOpen = false
  return { ...said, shared: false }
}

async function open($: EngineInterface, { text, header, options }: Ask): Promise<Said> {
  // A chat started with --bg looks attended, and its dialog would wait until somebody attaches.
  const isBackground = (await $.env.get('CLAUDE_CODE_SESSION_KIND')) === 'bg'
  if (isBackground || (await $.session.surfaces()).length === 0) return {}
  return $.ui.ask(text, { header, options }).then(
    said => ({ said }),
    (error: unknown) => ({ error: String(error) }),
  )
}

/** Claude Code runs the edits of one reply in turn, so the first dialog has closed by the second. */
async function areSiblings($: EngineInterface, other: string, { call, agent }: Check): Promise<boolean> {
  const messages = await $.session.messages({ as: 'api', agentId: agent }).catch(() => [])
  const ids = (content: unknown): unknown[] => (Array.isArray(content) ? content.map((block: { id?: string }) => block.id) : [])
  return Array.isArray(messages) && messages.some(({ content }) => [other, call].every(id => ids(content).includes(id)))
}

function endTask($: EngineInterface, task: string): void {
  const call = background.get(task)
  if (background.delete(task) && call !== undefined) void request($, { done: { call } }, BACKGROUND_MS)
}

async function masked($: EngineInterface, text: string): Promise<string | undefined> {
  try {
    return await $.session.redact(text)
  } catch (error) {
    // Versions that cannot mask have no such call. On the others, a failure to mask costs the name.
    return error instanceof TypeError ? text : undefined
  }
}

function takeNotes(agent: string | undefined): string[] {
  const waiting = notes.get(agent) ?? []
  notes.delete(agent)
  return waiting
}

function withNotes(result: ToolCallResult, agent: string | undefined): ToolCallResult {
  if (result.deny !== undefined || !notes.has(agent)) return result
  return { ...result, context: [...(result.context ?? []), ...takeNotes(agent)] }
}

/** Never rejects: with no reply, the person is told and the result is empty, which lets a call run. */
async function request($: EngineInterface, op: Op, ms: number, agent = 'check' in op ? op.check.agent : undefined): Promise<Reply> {
  let reply: Reply
  sendPostponed()
  try {
    link ??= linkThrough($)
    chat.session ||= await $.session.id()
    reply = await link.request({ ...chat, running: [...runningAgents] }, op, ms)
  } catch (error) {
    reply = { failure: `Calls may run unchecked: ${error instanceof Error ? error.message : String(error)}` }
  }
  chat.name = reply.name ?? chat.name
  if (reply.notes) notes.set(agent, [...takeNotes(agent), ...reply.notes])
  for (const text of reply.logs ?? []) $.ui.log(text)
  if (reply.failure !== undefined) {
    if (Date.now() - (failures.get(reply.failure) ?? 0) > SAME_FAILURE_MS) $.ui.log(reply.failure)
    failures.set((lastFailure = reply.failure), Date.now())
  }
  return reply
}

function linkThrough($: EngineInterface): Link {
  // The chat's own folder may be deleted, and on Windows could not be while a child is in it.
  const cwd = $.plugin.root
  return new Link({
    find: () =>
      findBinary({
        root: cwd,
        run: argv => $.process.run(argv, { cwd }),
        exists: path => $.fs.exists(path),
        windowsProcessor: () => $.env.get('PROCESSOR_ARCHITECTURE'),
      }),
    hold: async (argv): Promise<Child> => {
      const { token } = await $.process.open({ argv, cwd })
      const read = (): Promise<object> => $.process.read({ token })
      const pieces = async function* (): AsyncGenerator<object> {
        for (let piece = await read(); !('exit' in piece); piece = await read()) yield piece
      }
      return { pieces: pieces(), send: text => $.process.send({ token, text }), stop: () => $.process.close({ token }) }
    },
    once: (argv, input): Child => {
      const pieces = $.process.spawn({ argv, cwd, input })
      return { pieces, stop: () => pieces.return({ code: null, signal: null }) }
    },
  })
}
