using System;
using Polyglot.Runtime;
using Small;

/// <summary>Follows a tree, some of whose fields it has set itself, and prints each event.</summary>
static class FollowTree
{
    static void Main(string[] arguments)
    {
        using var live = Schema.Connect(Schema.OpenFile(arguments[0]), new LiveOptions { Url = arguments[1] });
        live.Package.TryFind("hero", out HeroView view);
        Hero hero = view.ToObject();
        hero.Health = 1;
        hero.BindField("Speed", sent => Console.WriteLine($"speed {sent.Previous<int>()} {sent.Value<int>()}"));
        hero.BindField("Health", sent => Console.WriteLine($"health {sent.Previous<int>()} {sent.Value<int>()}"));
        hero.Pet.BindField("Age", sent => Console.WriteLine($"age {sent.Previous<int>()} {sent.Value<int>()}"));
        Pet pet = hero.Pet;
        using IDisposable following = live.Follow(hero, view);
        Console.WriteLine("ready");
        while (!live.Poll()) System.Threading.Thread.Sleep(5);
        Console.WriteLine($"done {hero.Health} {(hero.Pet == pet ? 1 : 0)} {view.Speed}");
    }
}
