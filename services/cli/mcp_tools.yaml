# The tools of `stet mcp`. Each runs `command`, with the arguments named in `positional` after it and
# the others as flags. `gives` is `object`, `text`, or the key under which a list's lines go.
# None decides, signals, waives or amends: those moves are not an agent's to make for its user.

- name: run_start
  description: >-
    Start a run of a Stet workflow file in the background. Stet does the work on a copy of the folder,
    and accepts it only when evidence proves its contract. Follow it with run_wait.
  command: [run, --detach]
  positional: [file]
  gives: object
  changes: true
  required: [file]
  properties:
    file: {type: string, description: The path of the workflow file}
    inputs: {type: object, description: "The workflow's inputs, by name"}
    workspace: {type: string, description: "The folder to start from, in place of the workflow's"}
    id: {type: string, description: An id for the run. The same request again starts no second one.}

- name: run_wait
  description: >-
    Wait until a run ends, needs a person, or the time is up, and give its status. `outcome` is null
    while it is open, and only `accepted` means that the work is proved.
  command: [status]
  positional: [run]
  gives: object
  waits: true
  required: [run]
  properties:
    run: &run {type: string, description: "The run's id"}
    seconds: {type: number, minimum: 0, maximum: 600, description: How long to wait (30)}

- name: run_list
  description: List runs, newest first.
  command: [list]
  gives: runs
  defaults: {limit: 20}
  properties:
    open: {type: boolean, description: Only those that have not ended}
    workflow: {type: string, description: "Only this workflow's"}
    limit: {type: integer, minimum: 1, maximum: 100, description: At most this many (20)}

- name: run_diff
  description: "A run's changes, as a patch."
  command: [diff]
  positional: [run]
  gives: text
  required: [run]
  properties: {run: *run}

- name: run_status
  description: "A run's state, tasks, claims, evidence and outcome."
  command: [status]
  positional: [run]
  gives: object
  for_tasks: true
  required: [run]
  properties: {run: *run}

- name: run_explain
  description: Why a run stands where it does, and whose move it is.
  command: [explain]
  positional: [run]
  gives: object
  for_tasks: true
  required: [run]
  properties: {run: *run}

- name: run_output
  description: What one task of a run has printed.
  command: [output]
  positional: [run, task]
  gives: text
  for_tasks: true
  required: [run, task]
  properties:
    run: *run
    task: {type: string, description: "The task's name"}

- name: idea_add
  description: >-
    Offer an idea for later, in place of straying from the task in hand. The run's editor may take it,
    and otherwise it goes to the team's queue. Equal titles merge.
  command: [idea, add]
  positional: [title]
  gives: object
  changes: true
  for_tasks: true
  required: [title]
  properties:
    title: {type: string, description: One line}
    body: {type: string, description: What else there is to say}
    priority: {type: integer, description: The highest comes first (0)}
    run: *run

- name: idea_list
  description: List ideas, the best open ones first.
  command: [idea, list]
  gives: ideas
  for_tasks: true
  properties:
    run: *run
    status: {type: string, enum: [open, taken, promoted, dropped]}
