factory_id: quiz.json
repeats: 3
