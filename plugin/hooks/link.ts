// Carries requests to the binary and its replies back, each by a deadline.

import { whyNotStarted } from './binary.ts'
import type { Op, Reply, Sender } from './wire.ts'

// Every supported version has these, though the mod API's types leave them out.
declare function setTimeout(run: () => void, ms: number): unknown
declare function clearTimeout(timer: unknown): void
type WellFormed = { toWellFormed(): string }

type Piece = { stream: string; text: string } | object

/** A running `collision-guard serve`. `send` is absent where it took one line and no more. */
export type Child = {
  pieces: AsyncIterable<Piece>
  send?: (text: string) => Promise<void>
  stop: () => Promise<unknown>
}

/** The ways to start one. Claude Code 2.1.287 lets no `$` cross an import, so the caller lends them. */
export type Starter = {
  find: () => Promise<string>
  /** Throws a TypeError on versions that cannot hold a child. */
  hold: (argv: string[]) => Promise<Child>
  once: (argv: string[], line: string) => Child
}

type Waiter = { resolve: (reply: Reply) => void; reject: (cause: Error) => void }

/** One child, and the requests that it has yet to answer. */
class Line {
  readonly waiting = new Map<number, Waiter>()
  readonly ended: Promise<void>
  isOpen = true

  constructor(
    readonly child: Child,
    path: string,
  ) {
    this.ended = this.listen().then(
      complaint => this.fail(`the binary ended${complaint && `: ${complaint}`}`),
      (error: unknown) => this.fail(whyNotStarted(path, error)),
    )
  }

  /** Resolves to the start of what the child wrote to standard error. */
  private async listen(): Promise<string> {
    let [unframed, complaint] = ['', '']
    for await (const piece of this.child.pieces) {
      if (!('text' in piece)) continue
      if (piece.stream === 'stderr') {
        complaint = (complaint + piece.text).slice(0, 300)
        continue
      }
      // A piece may hold several replies, or a part of one.
      const lines = (unframed + piece.text).split('\n')
      unframed = lines.pop() ?? ''
      for (const line of lines) {
        const reply = JSON.parse(line) as Reply
        this.waiting.get(reply.id ?? 0)?.resolve(reply)
      }
    }
    return complaint.trim().replace(/\s+/g, ' ')
  }

  fail(cause: string): void {
    if (!this.isOpen) return
    this.isOpen = false
    for (const waiter of this.waiting.values()) waiter.reject(new Error(cause))
    this.child.stop().catch(() => {})
  }
}

export class Link {
  canHold = true
  private lastId = 0
  private path: string | undefined
  private held: Line | undefined
  private opening: Promise<void> | undefined
  /** On the one-line path, the processes that are still at work on a call, by call. */
  private readonly busy = new Map<string, Promise<void>>()

  constructor(private readonly starter: Starter) {}

  /** Rejects, with one line, if no reply comes within `ms`. */
  request(chat: Sender, op: Op, ms: number): Promise<Reply> {
    const id = ++this.lastId
    const text = encode({ id, chat, op })
    let line: Line | undefined
    let timer: unknown
    return new Promise<Reply>((resolve, reject) => {
      const post = (to: Line): void => {
        line = to
        to.waiting.set(id, { resolve, reject })
        to.child.send?.(text).catch((error: unknown) => to.fail(String(error)))
      }
      if (this.held?.isOpen) post(this.held)
      else this.connect(op, text, post).catch(reject)
      // Time spent waiting on `$` does not count against a hook's budget, so nothing else ends it.
      timer = setTimeout(() => {
        const cause = 'the binary did not answer in time'
        line?.fail(cause)
        reject(new Error(cause))
      }, ms)
    }).finally(() => {
      clearTimeout(timer)
      line?.waiting.delete(id)
    })
  }

  private async connect(op: Op, text: string, post: (line: Line) => void): Promise<void> {
    const path = (this.path ??= await this.starter.find())
    if (this.canHold && !this.held?.isOpen) {
      await (this.opening ??= this.hold(path).finally(() => (this.opening = undefined)))
    }
    if (this.canHold) {
      if (!this.held?.isOpen) throw new Error('the binary ended as it started')
      return post(this.held)
    }
    // A call's end must find its start saved, and whatever the person asks must find both.
    if ('done' in op) await this.busy.get(op.done.call)
    if ('command' in op || 'end' in op) await Promise.all(this.busy.values())
    const line = new Line(this.starter.once([path, 'serve'], text), path)
    post(line)
    const call = 'check' in op ? op.check.call : 'done' in op ? op.done.call : undefined
    if (call === undefined) return
    const ended = line.ended.then(() => void (this.busy.get(call) === ended && this.busy.delete(call)))
    this.busy.set(call, ended)
  }

  private async hold(path: string): Promise<void> {
    try {
      this.held = new Line(await this.starter.hold([path, 'serve']), path)
    } catch (error) {
      if (!(error instanceof TypeError)) throw new Error(whyNotStarted(path, error))
      this.canHold = false
    }
  }
}

const postponed: (() => void)[] = []

/** Runs `send` once the hook has returned, so that the call does not wait even for the sending. */
export function later(send: () => void): void {
  postponed.push(send)
  setTimeout(sendPostponed, 0)
}

/** Call it before any request, which must not overtake an earlier one. */
export function sendPostponed(): void {
  for (const send of postponed.splice(0)) send()
}

/** JSON may spell half a surrogate pair, which no Rust string can hold. */
function encode(request: object): string {
  const text = JSON.stringify(request)
  const mend = (_: string, value: unknown): unknown =>
    typeof value === 'string' ? (value as unknown as WellFormed).toWellFormed() : value
  return `${text.includes('\\ud') ? JSON.stringify(request, mend) : text}\n`
}
