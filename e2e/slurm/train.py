"""Trains a small network to tell two spirals apart. The seed picks the first weights and the order of the points."""
import json, math, os, random

with open("src/settings.json") as file:
    settings = json.load(file)
hidden, rate, epochs = settings["hidden"], settings["rate"], settings["epochs"]


def spirals(count, source):
    for index in range(count):
        label, radius = index % 2, source.uniform(0.2, 2)
        angle = 2 * radius + math.pi * label + source.gauss(0, 0.45)
        yield radius * math.cos(angle), radius * math.sin(angle), label


def forward(x, y):
    inner = [math.tanh(a * x + b * y + c) for a, b, c in first]
    return inner, 1 / (1 + math.exp(-sum(w * h for w, h in zip(second, inner))))


data, source = random.Random(0), random.Random(int(os.environ["BELAY_SEED"]))
training, validation = list(spirals(200, data)), list(spirals(400, data))
first = [[source.gauss(0, 1) for _ in range(3)] for _ in range(hidden)]
second = [source.gauss(0, 0.3) for _ in range(hidden)]

for _ in range(epochs):
    source.shuffle(training)
    for x, y, label in training:
        inner, chance = forward(x, y)
        step = rate * (chance - label)
        for unit, h in enumerate(inner):
            back = step * second[unit] * (1 - h * h)
            second[unit] -= step * h
            first[unit] = [w - back * given for w, given in zip(first[unit], (x, y, 1))]

print("loss:", -sum(math.log(abs(1 - label - forward(x, y)[1])) for x, y, label in validation) / len(validation))
