factory_id: "quiz.json"
run:
  model: m
  provider: vllm
