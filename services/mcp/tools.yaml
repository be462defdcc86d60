# The tools of `stet mcp`. Each runs `command`, with the arguments named in `positional` after it and
# the others as flags. `gives` is `object`, `text`, or the key under which a list's lines go.
# `also_exits` is an exit code that is no failure of the tool.
# A tool is offered with a token and without one, unless `for_tasks` or `for_people` says otherwise.
# None decides, signals, waives or amends: those moves are not an agent's to make for its user.

- name: run_start
  description: >-
    Start a run of a Stet workflow file in the background. Stet does the work on a copy of the folder,
    and accepts it only when evidence proves its contract. Follow it with run_wait.
  command: [run, --detach]
  for_tasks: false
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
  for_tasks: false
  required: [run]
  properties:
    run: &run {type: string, description: "The run's id"}
    seconds: {type: number, minimum: 0, maximum: 600, description: How long to wait (30)}

- name: run_list
  description: List runs, newest first.
  command: [list]
  for_tasks: false
  gives: runs
  defaults: {limit: 20}
  properties:
    open: {type: boolean, description: Only those that have not ended}
    workflow: {type: string, description: "Only this workflow's"}
    limit: {type: integer, minimum: 1, maximum: 100, description: At most this many (20)}

- name: run_diff
  description: "A run's changes, as a patch."
  command: [diff]
  for_tasks: false
  positional: [run]
  gives: text
  required: [run]
  properties: {run: *run}

- name: run_verify
  description: >-
    Start a run that judges a git branch, or the working tree, by the stet.yaml of its base. It runs no
    agent and changes nothing in git. Follow it with run_wait.
  command: [verify, --detach]
  for_tasks: false
  positional: [revision]
  gives: object
  changes: true
  required: [base]
  properties:
    revision: {type: string, description: A branch or a commit (the working tree)}
    base: {type: string, description: The branch that it is for}
    inputs: {type: object, description: "The workflow's inputs, by name"}
    id: {type: string, description: An id for the run. The same request again starts no second one.}

- name: run_land
  description: >-
    Merge accepted runs into a git branch, and push if it is a remote's. Each merged tree is proved first,
    which may take long; the same call again carries on. Only `landed` says that a run is on the branch.
  command: [land]
  for_tasks: false
  positional: [runs]
  gives: landings
  also_exits: 10
  changes: true
  required: [runs]
  properties:
    runs: {type: array, items: {type: string}, minItems: 1, maxItems: 100, description: "The runs' ids, in their order"}
    onto: {type: string, description: Such as main or origin/main (the one that is checked out)}

- name: run_status
  description: "A run's state, tasks, claims, evidence and outcome."
  command: [status]
  positional: [run]
  gives: object
  required: [run]
  properties: {run: *run}

- name: run_explain
  description: Why a run stands where it does, and whose move it is.
  command: [explain]
  positional: [run]
  gives: object
  required: [run]
  properties: {run: *run}

- name: run_output
  description: What one task of a run has printed.
  command: [output]
  positional: [run, task]
  gives: text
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
  properties:
    run: *run
    status: {type: string, enum: [open, taken, promoted, dropped]}

- name: mail_send
  description: >-
    Send mail to another agent or a person, along a declared edge. With reply_required it opens a
    request, which the recipient then owes a reply to. Do not poll for that: it comes as mail.
  command: [mail, send]
  positional: [text]
  gives: object
  changes: true
  required: [to, text]
  properties:
    to: {type: string, description: "A role, a standing agent, RUN/ROLE or `operator`"}
    text: &text {type: string, description: The message}
    reply_required: {type: boolean}
    thread: {type: string, description: The thread that it goes on with}

- name: mail_pop
  description: >-
    Take your oldest unread message, if there is one; `left` says how many more wait. Answer a `request`
    with mail_reply, and judge a `reply` with mail_verdict. Reading settles neither.
  command: [mail, pop]
  gives: mail
  changes: true
  properties: {}

- name: mail_reply
  description: Fill a request that was sent to you. Only this does, and only once.
  command: [mail, reply]
  positional: [request, text]
  gives: object
  changes: true
  required: [request, text]
  properties:
    request: &request {type: string, description: "The request's id"}
    text: *text

- name: mail_verdict
  description: Judge the reply to a request of yours. Verdicts left owing hold back your new requests.
  command: [mail, verdict]
  positional: [request, verdict]
  gives: object
  changes: true
  required: [request, verdict]
  properties:
    request: *request
    verdict: {type: string, enum: [pass, fail]}
    reason: {type: string, description: "Why, which the replier is told if it fails"}

- name: mail_owed
  description: List open requests, and filled ones that await a verdict.
  command: [mail, owed]
  gives: requests
  properties: {}

- name: report
  description: >-
    Say how you stand: `blocked` when you need a person, with why. In a terminal, `done` ends your task,
    with the text as its output; whether the work counts is then for its evidence to say.
  command: [report]
  positional: [state, text]
  gives: object
  changes: true
  for_people: false
  required: [state]
  properties:
    state: {type: string, enum: [working, blocked, idle, done]}
    text: {type: string, description: "Why, or with `done` the task's output"}
    failed: {type: boolean, description: "With `done`, the task has failed"}

- name: agent_brief
  description: Your role, whom you may mail, and what you owe and are owed.
  command: [agent, brief]
  gives: text
  for_people: false
  properties: {}
