stet: 1
name: chat
roles:
  writer:
    kind: agent
    use: openai
    may: [edit]
    retry: {backoff: 1ms}
    with: {model: small, base_url: "http://127.0.0.1:0/v1", price: {input: 2, output: 10}}
initial: talk
states:
  talk:
    tasks:
      count: {role: writer, prompt: Count., output: {type: integer}}
      draft: {role: writer, needs: count, session: continue, prompt: Write., save: note}
    on: {done: rejected}
