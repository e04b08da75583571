# muster graph run examples/graphs/words.yaml --input text=@README.md
inputs: [text]
steps:
  words:
    run: tr -cs A-Za-z '\n' | tr A-Z a-z
    stdin: text
    pure: true
  commonest:
    run: sort {{words}} | uniq -c | sort -rn | head -3
    time_limit: 1m
  total:
    run: [wc, -l]
    stdin: words
