using System;
using System.IO;
using System.Linq;
using Polyglot.Runtime;
using Sample;

/// <summary>Answers in the forms of the walker and of saves.cpp.</summary>
public static class Aot
{
    /// <summary>`saves FOLDER`; or `view`, `object` or `answer`, then a package, its patches and dependencies.</summary>
    public static void Main(string[] arguments)
    {
        if (arguments[0] == "saves")
        {
            PrintSaves(arguments[1]);
            return;
        }
        var walker = new PolyglotWalker();
        string[] more = arguments.Skip(2).ToArray(), patches = more.Where(one => one.EndsWith(".patch")).ToArray();
        using Stream output = Console.OpenStandardOutput();
        output.Write(walker.Open(arguments[1], patches, more.Except(patches).ToArray()));
        if (arguments[0] == "answer") output.Write(walker.Answer(Console.In.ReadToEnd()));
        else while (walker.NextBatch(arguments[0] == "object") is byte[] batch) output.Write(batch);
    }

    private static void PrintSaves(string folder)
    {
        byte[] ContentOf(string name) => File.ReadAllBytes(Path.Combine(folder, name));
        void Print(DataObject one) => Console.WriteLine(string.Concat(one.ToBytes().Select(b => b.ToString("x2"))));

        using var package = Schema.Open(ContentOf("main.pkg"));
        package.Find("values").TryCast(out ValuesView values);
        Print(values.ToObject());
        Print(Schema.FromBytes<Containers>(ContentOf("containers.save")));
        var world = new World();
        var replica = new Replica(world);
        int heard = 0;
        using IDisposable binding = world.Bind(World.TurnChanged, _ => heard++);
        replica.Apply(ContentOf("world.snapshot"));
        replica.Apply(ContentOf("2.delta"));
        if (heard != 1) throw new InvalidOperationException($"the turn changed {heard} times");
        Print(world);
        Console.WriteLine(world.ContentHash());
    }
}
