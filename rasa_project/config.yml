recipe: default.v1
assistant_id: moodline-shop
language: en

pipeline:
  - name: WhitespaceTokenizer
  - name: RegexFeaturizer
  - name: CountVectorsFeaturizer
  - name: CountVectorsFeaturizer
    analyzer: char_wb
    min_ngram: 2
    max_ngram: 4
  - name: DIETClassifier
    epochs: 80
    number_of_transformer_layers: 0
    entity_recognition: false
    constrain_similarities: true
    random_seed: 1
  - name: RegexEntityExtractor
  - name: FallbackClassifier
    threshold: 0.6
  - name: moodline.rasa.MoodScorer

policies:
  - name: RulePolicy
  - name: moodline.rasa.MoodPolicy
