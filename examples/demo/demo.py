"""Reads the example game's package. The generated `game` must be on PYTHONPATH."""

import sys

import game

package = game.open(sys.argv[1])
sword = package.find(game.WeaponView, "items/sword")
print(f"{sword.title}: level {sword.level}, damage {sword.damage}")
print("  made of", *(part.id for part in sword.parts))
print("  moves with power 55:", *(move.id for move in package.move_by_power(55)))
