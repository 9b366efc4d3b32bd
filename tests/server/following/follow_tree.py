"""Follows a tree, some of whose fields it has set itself, and prints each event."""

import sys
import time

import small

from polyglot.runtime.live import Live

live = Live(small.open(sys.argv[1]), sys.argv[2])
view = live.package.find(small.HeroView, "hero")
hero = view.to_object()
hero.health = 1
hero.bind_field("Speed", lambda event: print("speed", event.previous, event.value))
hero.bind_field("Health", lambda event: print("health", event.previous, event.value))
hero.pet.bind_field("Age", lambda event: print("age", event.previous, event.value))
pet = hero.pet
live.follow(hero, view)
print("ready", flush=True)
while not live.poll():
    time.sleep(0.005)
print("done", hero.health, int(hero.pet is pet), view.speed, flush=True)
