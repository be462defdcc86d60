# For `--test`.
title: its own test command
format: exit
tests: ["**/test", "**/tests", "**/spec", "**/t", "**/test[._-]*", "**/*[._-]test.*", "**/*[._-]spec.*", "**/*Test.*", "**/*Tests.*"]
settings: ["**/*[Mm]akefile", "**/justfile", "**/Rakefile", "**/Gemfile*", "**/*.lock", "**/*proj", "**/BUILD*", "**/*.cabal", "**/meson.build", "**/mix.exs", "**/composer.json", "**/package.json", "**/*.toml"]
