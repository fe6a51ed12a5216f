"""What the history notebook and the project report answer, by section."""

from felix.history.questions import cost, failures, quality, time, waste

SECTIONS = {
    "What it costs": cost.QUESTIONS,
    "How often it is right": quality.QUESTIONS,
    "Where the time goes": time.QUESTIONS,
    "What goes wrong": failures.QUESTIONS,
    "What looks wasteful": waste.QUESTIONS,
}
QUESTIONS = {question.key: question for questions in SECTIONS.values() for question in questions}
