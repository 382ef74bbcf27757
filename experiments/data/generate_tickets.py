"""Writes tickets-generated.csv: made-up support messages for five teams, with typos and remarks that mislead."""

import csv
import random
from pathlib import Path

ROWS = 900
# For each team: what a message is about, and what has happened to it.
TEAMS = {
    "billing": (
        ["invoice", "monthly bill", "card payment", "receipt", "subscription fee", "direct debit"],
        ["was charged twice", "shows the wrong amount", "has no VAT number", "is higher than agreed", "was declined"],
    ),
    "delivery": (
        ["parcel", "order", "package", "shipment", "second box", "tracking link"],
        ["has not arrived", "went to another address", "is stuck at the depot", "was left in the rain", "is late"],
    ),
    "login": (
        ["password", "account", "sign-in code", "user name", "reset link", "login page"],
        ["is locked", "has expired", "is not accepted", "keeps logging me out", "was changed without me"],
    ),
    "repair": (
        ["screen", "battery", "charger", "keyboard", "speaker", "hinge"],
        ["is cracked", "gets very hot", "stopped working", "makes a rattling noise", "no longer holds"],
    ),
    "returns": (
        ["refund", "return label", "exchange", "gift", "jacket", "pair of boots"],
        ["is the wrong size", "should go back", "is not what I wanted", "needs to be swapped", "is the wrong colour"],
    ),
}
VAGUE_THINGS = ["item", "purchase", "thing I bought"]
VAGUE_EVENTS = ["is a problem", "is still not right", "needs looking at", "has let me down"]
OPENINGS = ["Hello,", "Hi there,", "Good morning,", "Sorry to bother you, but", "Second time of asking:", "Urgent:", ""]
ASIDES = ["The {} is fine, by the way.", "Thanks for fixing the {} last month.", "I asked about the {} already."]
CLOSINGS = [
    "Can you help?",
    "Please call me back.",
    "What should I do?",
    "Thanks in advance.",
    "I need it by Friday.",
    "",
]

draw = random.Random(0)


def mistyped(word: str) -> str:
    at = draw.randrange(len(word))
    return word[:at] + word[at + 1 :] if len(word) > 4 and draw.random() < 0.08 else word


def message(team: str) -> str:
    things, events = TEAMS[team]
    thing = draw.choice(things if draw.random() < 0.8 else VAGUE_THINGS)
    event = draw.choice(events if draw.random() < 0.75 else VAGUE_EVENTS)
    aside = draw.choice(ASIDES).format(draw.choice(draw.choice(list(TEAMS.values()))[0])) if draw.random() < 0.4 else ""
    text = f"{draw.choice(OPENINGS)} my {thing} {event}. {aside} {draw.choice(CLOSINGS)}"
    text = " ".join(map(mistyped, text.split()))
    return text[0].upper() + text[1:]


with Path(__file__).with_name("tickets-generated.csv").open("w", newline="") as file:
    table = csv.writer(file, lineterminator="\n")
    table.writerow(["message", "channel", "team"])
    for team in draw.choices(list(TEAMS), k=ROWS):
        table.writerow([message(team), draw.choice(["chat", "email", "form"]), team])
