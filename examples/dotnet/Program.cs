using System;
using System.IO;
using Game;

using var package = Schema.OpenFile(Path.Combine(AppContext.BaseDirectory, "main.pkg"));
foreach (var hero in package.All<HeroView>())
{
    Console.WriteLine($"{hero.Name}, level {hero.Level}, holds {hero.Weapon.Title}");
}
