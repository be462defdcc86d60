# What Stet knows of the programs that agents run in a terminal. $STET_HOME/programs.yaml overrides it.
#
#   name        The command's file name, or --like. `*` is for every program, and its rules are tried last.
#   args        Put right after the program. `{workspace}` is filled in.
#   for_queues  More of those, for an agent that serves queues.
#   resume      Put before `args` when the program comes back.
#   drops       The user's own arguments that are left out then, each with how many values it takes.
#   hooks       It confirms prompts by a hook, and is briefed by one. With no matching rule it is `unknown`.
#   screen      The first match wins: RE2, searched in the last `lines` lines that are not blank.
#
# The rules are checked against the screens in tests/models/fixtures/screens.

- name: claude
  # With `=`, since --mcp-config would take the user's prompt for a second value.
  args:
    - '--mcp-config={"mcpServers": {"stet": {"command": "stet", "args": ["mcp"]}}}'
    - >-
      --settings={"hooks": {
      "SessionStart": [{"hooks": [{"type": "command", "command": "stet hook"}]}],
      "UserPromptSubmit": [{"hooks": [{"type": "command", "command": "stet hook"}]}],
      "PermissionRequest": [{"hooks": [{"type": "command", "command": "stet hook"}]}],
      "PostToolUse": [{"hooks": [{"type": "command", "command": "stet hook"}]}],
      "PostToolUseFailure": [{"hooks": [{"type": "command", "command": "stet hook"}]}],
      "PreCompact": [{"matcher": "manual", "hooks": [{"type": "command", "command": "stet hook"}]}],
      "PostCompact": [{"matcher": "manual", "hooks": [{"type": "command", "command": "stet hook"}]}],
      "Stop": [{"hooks": [{"type": "command", "command": "stet hook"}]}],
      "StopFailure": [{"hooks": [{"type": "command", "command": "stet hook"}]}]},
      "permissions": {"ask": ["Bash(stet *--server*)"], "allow": [
      "Bash(stet mail *)", "Bash(stet report *)", "Bash(stet agent brief)",
      "mcp__stet__mail_send", "mcp__stet__mail_pop", "mcp__stet__mail_reply", "mcp__stet__mail_verdict",
      "mcp__stet__mail_owed", "mcp__stet__report", "mcp__stet__agent_brief", "mcp__stet__idea_add",
      "mcp__stet__idea_list", "mcp__stet__run_status", "mcp__stet__run_explain", "mcp__stet__run_output"]}}
  resume: [--resume, "{conversation}"]
  drops: {--continue: 0, -c: 0, --resume: 1, -r: 1, --session-id: 1, --fork-session: 0, --from-pr: 1, --teleport: 1}
  hooks: true
  # A dialog takes the place of the input box. The rules for the box come first, so that nothing which
  # is said above it can pass for a dialog.
  screen:
    - {state: blocked, lines: 8, match: '(?m)^─.*\n❯.Once fixed, send a message', says: it needs a login or a setting}
    - {state: working, lines: 8, match: '(?m)^─+\n(?:  .*\n)*  .*esc to interrupt.*(?:\n  .*)*\z'}
    - {state: working, lines: 30, match: '(?m)^[·✢✳✶✻✽*] .*(?:…|· retrying in ).*\n(?: .*\n)*─.*\n[❯!]'}
    - {state: idle, lines: 30, match: '(?m)^─.*\n[❯!].*\n(?:  .*\n)*─+$'}
    - {state: blocked, lines: 12, match: '(?m)^ +(?:❯ )?Yes, I trust this folder', says: it asks whether to trust its folder}
    - {state: blocked, lines: 12, match: '(?m)^ Do you want to .*\?\n +(?:❯ )?1\. Yes', says: it asks for permission}
    - {state: blocked, lines: 2, match: '(?i)\besc to cancel|\benter to (?:confirm|continue|select)', says: it asks a question}
    - {state: blocked, lines: 16, match: '(?m)^ +❯ \d+\. ', says: it asks a question}

- name: codex
  for_queues: ["--config=sandbox_workspace_write.writable_roots=['{workspace}']"]
  # Its sandbox keeps shell commands from Stet's socket, so it has mail through MCP.
  args:
    - >-
      --config=mcp_servers.stet={command='stet', args=['mcp'], env_vars=['STET_SERVER', 'STET_TOKEN',
      'STET_CA_FILE', 'STET_AGENT', 'STET_TERMINAL', 'STET_SECRETS', 'STET_HOME', 'STET_RUN', 'STET_WORKSPACE'], tools={
      mail_send.approval_mode='approve', mail_pop.approval_mode='approve', mail_reply.approval_mode='approve',
      mail_verdict.approval_mode='approve', mail_owed.approval_mode='approve', report.approval_mode='approve',
      agent_brief.approval_mode='approve', idea_add.approval_mode='approve', idea_list.approval_mode='approve',
      run_status.approval_mode='approve', run_explain.approval_mode='approve', run_output.approval_mode='approve'}}
    - --config=hooks.SessionStart=[{hooks=[{type='command',command='stet hook',timeout=30}]}]
    - --config=hooks.UserPromptSubmit=[{hooks=[{type='command',command='stet hook',timeout=30}]}]
    - --config=hooks.PreToolUse=[{matcher='request_user_input',hooks=[{type='command',command='stet hook',timeout=30}]}]
    - --config=hooks.PermissionRequest=[{hooks=[{type='command',command='stet hook',timeout=30}]}]
    - --config=hooks.PostToolUse=[{hooks=[{type='command',command='stet hook',timeout=30}]}]
    - --config=hooks.PreCompact=[{matcher='manual',hooks=[{type='command',command='stet hook',timeout=30}]}]
    - --config=hooks.PostCompact=[{matcher='manual',hooks=[{type='command',command='stet hook',timeout=30}]}]
    - --config=hooks.Stop=[{hooks=[{type='command',command='stet hook',timeout=30}]}]
    - --config=hooks.Interrupt=[{hooks=[{type='command',command='stet hook',timeout=3}]}]
    # Codex runs a hook only if it is trusted. This trusts the hooks above, for this process, and no others.
    # Each hash is that of the hook as compact JSON with sorted keys, where `matcher` comes last if there is one:
    # {"event_name":"stop","hooks":[{"async":false,"command":"stet hook","timeout":30,"type":"command"}]}
    - >-
      --config=hooks.state={
      '/<session-flags>/config.toml:session_start:0:0'.trusted_hash=
      'sha256:dcac13080e856338d8c4ce53fd238f3c335b5d38e6d93aa41fb232a4af2b1aab',
      '/<session-flags>/config.toml:user_prompt_submit:0:0'.trusted_hash=
      'sha256:99be90da684b1b77a7bac8e2734154340a9ea19fd0e1399f04479bfdf13c0b0a',
      '/<session-flags>/config.toml:pre_tool_use:0:0'.trusted_hash=
      'sha256:898f135dad847531d33c1e46a73b32ce035b0f6194caeca888aed073e34c3b67',
      '/<session-flags>/config.toml:permission_request:0:0'.trusted_hash=
      'sha256:629eeff7eb3b2eae3ba50fb256aef81ea863f0fb604582afbb5307846cb65eca',
      '/<session-flags>/config.toml:post_tool_use:0:0'.trusted_hash=
      'sha256:2143eff484f02d04b4d7733101ac00a1631235b322dbab5ebf11af07bcf2f9cd',
      '/<session-flags>/config.toml:pre_compact:0:0'.trusted_hash=
      'sha256:d3824aa61f139c8823f717ab4fae0f45f1d3581402fe68df1b42b5132dc86554',
      '/<session-flags>/config.toml:post_compact:0:0'.trusted_hash=
      'sha256:a20e2706669586f10bfc2e0c76933c4580905b2b38b67e7a72a5cbecc6ba94fc',
      '/<session-flags>/config.toml:stop:0:0'.trusted_hash=
      'sha256:25391d689d3a4412169930a656a3aa58c98d695a042a448059619e270f74cb17',
      '/<session-flags>/config.toml:interrupt:0:0'.trusted_hash=
      'sha256:11b803b0a8be26dcbb04ae06931b64d95f4412659a5b21b77ce323775ecd6ae3'}
  resume: [resume, "{conversation}"]
  drops: {resume: 1, fork: 1, --last: 0, --all: 0, --image: 1, -i: 1, --worktree: 0}
  hooks: true
  # A dialog ends in a line of keys, where the input box ends in its status lines.
  screen:
    - {state: blocked, lines: 4, match: '(?m)^. 1\. Trust and continue\n.*\n  enter .*\z', says: it asks whether to trust its folder}
    - {state: blocked, lines: 12, match: '(?ms)^. 1\. Sign in with .*^  Press enter to continue\z', says: it needs a login}
    - {state: blocked, lines: 12, match: '(?ms)^ *›? +1\. (?:Yes, |Allow).*^  (?:Press )?enter to [^\n]*cancel\z', says: it asks for permission}
    - {state: blocked, lines: 1, match: '^ *(?:Press enter to |enter[ /]|tab to add notes)', says: it asks a question}
    - {state: working, lines: 16, match: '(?m)^(?:[•◦] )?\S.* \(\d[\dhms ]* • esc to interrupt\)'}
    # While it starts, it shows a box with no status line, which a dialog may yet replace.
    - {state: idle, lines: 16, match: '(?m)^›(?: \D.*| \d+(?:[^.\d].*)?)?\n(?:  .*\n)*(?:─+\n)?  \S.* · .*(?:\n  .*)?\z'}

- name: "*"
  screen:
    - {state: blocked, lines: 1, match: '(?i)[\[(](?:y/n|yes/no)(?:/[^ ]+)?[\])] ?[?:]? *$', says: it asks for a yes or a no}
    - state: blocked
      lines: 1
      match: '(?i)^(?:\[sudo\] |enter |\S+@\S+ )?pass(?:word|phrase)(?: for [^ ]+| for key [^ ]+)?: *$'
      says: it asks for a password
    # A shell: `$`, `bash-5.2$`, `me@host:~/src$`, `[me@host src]#`. Then Python, Node and others.
    - {state: idle, lines: 1, match: '^(?:\(\S+\) )?(?:|\w*sh-[\d.]+|\S+@\S+(?: \S+)? ?)[$#%] *$'}
    - {state: idle, lines: 1, match: '^(?:>>>|[a-z]*>|❯|In \[\d+\]:) *$'}
