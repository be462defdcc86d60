stet: 1
name: writing-team
description: Models write an article in five steps, an editor steers them, and a script checks the result.

inputs:
  request: {type: string, default: Write a short post on how we made our builds faster.}
  words: {type: integer, default: 120, description: The most that the article may have.}
workspace: desk
files: [tidy_article.py, check_article.py]
limits: {usd: 2}

x-model: &model
  kind: agent
  use: openai # Or anthropic, claude-code, codex.
  with: {model: your-model, price: {input: 3, output: 15}} # Dollars for a million tokens.

roles:
  researcher:
    <<: *model
    instructions: You research. State only what the sources say, and offer other angles as ideas.
  writer:
    <<: *model
    may: [edit]
    paths: [article.md]
    instructions: You write plain Markdown, in at most ${{ input.words }} words. Give the text alone.
  editor:
    <<: *model
    instructions: Move the work on when a step is good enough. Otherwise say exactly what is missing.
  formatter: {kind: runner, may: [edit], paths: [article.md]}
  checker: {kind: runner}

contract:
  request: ${{ input.request }}
  protect: [sources.md]
  approver: editor
  evidence:
    article: {from: check, format: json}
  claims:
    titled: evidence.article.data.titled
    short: evidence.article.data.words <= input.words
    figures-sourced: evidence.article.data.unsourced == []

initial: writing
states:
  writing:
    # No step has a route for `done` or for a verdict, so every result goes to the editor.
    decide: editor
    on:
      give-up: {to: escalated, description: The sources cannot support this article}
    initial: research
    states:
      research:
        max_visits: 4
        tasks:
          facts:
            role: researcher
            prompt: |
              List the facts for this: ${{ input.request }}
              ${{ brief }}
            read: sources.md
            output:
              type: object
              required: [facts, ideas]
              properties:
                facts: {type: array, items: {type: string}}
                ideas: # These join the run's queue, where the editor sees them.
                  type: array
                  items: {type: object, required: [title], properties: {title: {type: string}}}
        on:
          next: {if: visits.angle == 0, to: angle}
          return: {if: visits.angle > 0, to: back, description: Back to the step that asked}
          redo: research

      angle:
        max_visits: 3
        tasks:
          pitch:
            role: writer
            prompt: |
              Pitch an angle, in one sentence: ${{ input.request }}
              Facts: ${{ tasks.facts.output.facts }}
              ${{ brief }}
        on: {next: draft, redo: angle}

      draft:
        max_visits: 3
        tasks:
          first-draft:
            role: writer
            prompt: |
              Draft the article: ${{ tasks.pitch.output }}
              Facts: ${{ tasks.facts.output.facts }}
              ${{ brief }}
            save: article.md
        on: {next: revise, redo: draft, rethink: angle}

      revise:
        max_visits: 3
        tasks:
          revision:
            role: writer
            prompt: |
              Revise the article. ${{ brief }}
              Ideas to work in: ${{ taken.map(idea, idea.title) }}
            read: article.md
            save: article.md
        on: {next: polish, redo: revise, look-up: research}

      polish:
        max_visits: 3
        tasks:
          final-text:
            role: writer
            prompt: |
              Polish the article. ${{ brief }}
              ${{ feedback }}
            read: article.md
            save: article.md
          tidy: {role: formatter, needs: final-text, run: python3 "$STET_FILES/tidy_article.py"}
          check: {role: checker, needs: tidy, run: python3 "$STET_FILES/check_article.py"}
        judge: true
        on:
          publish: accepted # Not open while a claim is false, whatever the editor thinks.
          redo: polish
          look-up: {to: research, description: Have a fact checked; the run then returns here}
