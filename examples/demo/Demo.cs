// Reads the example game's package.

using System;
using System.IO;
using Game;

using var package = Schema.Open(File.ReadAllBytes(args[0]));
if (!package.TryFind("items/sword", out WeaponView sword)) return 1;

Console.WriteLine($"{sword.Title}: level {sword.Level}, damage {sword.Damage}");
Console.Write("  made of");
foreach (var part in sword.Parts) Console.Write($" {part.Id}");
Console.Write("\n  moves with power 55:");
foreach (var move in package.FindMoveByPower(55)) Console.Write($" {move.Id}");
Console.WriteLine();
return 0;
