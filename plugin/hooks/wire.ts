// The messages. `crates/hook-io/src/message.rs` is the other end, and says what each field means.

export type Sender = {
  id: string
  session: string
  name?: string
  cwd: string
  slash?: string
  running: string[]
}

export type Input = { content?: string; old_string?: string; new_string?: string; replace_all?: boolean }

export type Said = { said?: string; error?: string }

export type Check = {
  call: string
  tool: string
  agent?: string
  path?: string
  command?: string
  background?: boolean
  input?: Input
  answer?: Said & { ticket: string; shared: boolean }
}

export type Done = { call: string; input?: Input; failed?: boolean; output?: string; read_only?: boolean }

export type Op =
  | { check: Check }
  | { done: Done }
  | { prompt: { text?: string; origin: string } }
  | { command: { args: string; origin: string; host: { version?: string; held: boolean; failure?: string } } }
  | { beat: Record<string, never> }
  | { end: { reason: string } }

export type Ask = {
  header: string
  text: string
  options: string[]
  passing: string[]
  refusal: string
  topic: string
  ticket: string
}

export type Reply = {
  id?: number
  more?: true
  ask?: Ask
  deny?: string
  done?: 'send' | 'await'
  notes?: string[]
  logs?: string[]
  failure?: string
  name?: string
  plain?: string
  text?: string
}
