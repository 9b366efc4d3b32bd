// Uses the model as a program would, for what scripts cannot reach. Each case prints its name, and "ok" or its fault.
using System;
using System.Collections.Generic;
using System.ComponentModel;
using System.Linq;
using Arena;
using Polyglot.Runtime;
#if POLYGLOT_NEWTONSOFT_JSON
using Polyglot.Runtime.NewtonsoftJson;
#else
using Polyglot.Runtime.SystemTextJson;
#endif

namespace Arena
{
    public partial class Unit
    {
        internal static readonly List<string> Hooks = new List<string>();

        internal void Promote()
        {
            using (Unlocked()) Rank++;
        }

        internal void Decorate(Gear badge)
        {
            using (Unlocked()) Badge = badge;
        }

        partial void OnInit()
        {
            Rank = 1;
            Location.Y = 2;
            Hooks.Add("Unit.init");
        }

        internal void Within(Action action)
        {
            using (Unlocked()) action();
        }

        internal static Action<Unit> AfterLoading;

        partial void OnLoaded()
        {
            Hooks.Add($"Unit.loaded {Path}");
            AfterLoading?.Invoke(this);
        }
    }

    public partial class Hero
    {
        partial void OnInit() => Hooks.Add("Hero.init");
    }
}

internal static class ModelCases
{
    public static void HooksSetInitialValuesPastGuards()
    {
        Unit.Hooks.Clear();
        var hero = new Hero();
        Equal("Unit.init Hero.init", string.Join(" ", Unit.Hooks));
        hero.Promote();
        hero.Location.Y = 7;
        Equal(2, ((Hero)hero.Copy()).Rank);
        Equal(2, Unit.Hooks.Count);
        hero.Reset();
        Equal((1, 2f), (hero.Rank, hero.Location.Y));
        hero.Promote();
        hero.Location.Y = 7;
        hero.LoadJson("{'data': {'Health': 5}}".Replace('\'', '"'));
        Equal((5, 1, 2f), (hero.Health, hero.Rank, hero.Location.Y));
    }

    public static void LoadedHooksRunChildrenFirst()
    {
        byte[] save = new Unit { Pet = new Unit() }.ToBytes();
        Unit.Hooks.Clear();
        Schema.FromBytes<Unit>(save);
        Equal("Unit.loaded Pet,Unit.loaded ", string.Join(",", Unit.Hooks.Where(one => one.Contains("loaded"))));
    }

    public static void HooksLeaveANewTreeUnchangedAndYieldToInnerScopes()
    {
        Unit.AfterLoading = loaded =>
        {
            loaded.Health = 7;
            new Unit().Within(() => Refused(ModelReason.ReadOnly, () => loaded.Set("Rank", 3)));
        };
        try
        {
            Unit unit = Schema.FromBytes<Unit>(new Unit().ToBytes());
            int changes = 0;
            unit.Bind(ModelEvent.Changed, _ => changes++);
            unit.Flush();
            Equal((7, 0), (unit.Health, changes));
        }
        finally
        {
            Unit.AfterLoading = null;
        }
    }

    public static void ViewsBecomeTreesAndLinksLeadIntoPackages()
    {
        using Package package = Schema.OpenFile("arena.pkg");
        package.TryFind("knight", out HeroView view);
        Unit.Hooks.Clear();
        Hero hero = view.ToObject();
        Equal("Unit.init,Hero.init,Unit.loaded ", string.Join(",", Unit.Hooks));
        Equal((80, 0, 0f, "Bag.0"), (hero.Health, hero.Rank, hero.Location.Y, hero.Bag[0].Path));
        hero.SpellId = "hex";
        Refused(ModelReason.BrokenLink, () => _ = hero.LinkBySpellId);
        hero.AttachPackage(package);
        Equal(5, hero.LinkBySpellId.Cost);
        hero.SpellId = "bolt";
        Equal(2, hero.LinkBySpellId.Cost);
        var world = new World();
        world.Gear.Fill(package.All<GearView>().Where(gear => package.PathOf(gear).StartsWith("gear/")));
        Equal("club sword", string.Join(" ", world.Gear.Keys));
    }

    public static void ForgedTreesAreRefused()
    {
        var expected = new[] { ("cycle", ModelReason.Cycle), ("shared", ModelReason.HasParent), ("deep", ModelReason.Depth) };
        foreach ((string name, ModelReason reason) in expected)
        {
            using Forged.Package package = Forged.Schema.OpenFile(name + ".pkg");
            var converter = new Converter();
            Refused(reason, () => converter.ConvertAll(package));
            Refused(reason, () => package.All<Forged.ChainView>()[0].ToObject(converter));
        }
    }

    public static void AWriteWithNoListenerAllocatesNothing()
    {
        var session = new Session();
        Unit unit = session.Battle.Units["a"] = new Unit();
        Values values = session.Battle.Values;
        Unit[] pets = { new Unit(), null };
        Equal(0L, Allocated(n =>
        {
            unit.Health = n;
            unit.Location.X = n;
            unit.Pet = pets[n % 2];
            values.Text = n % 2 == 0 ? "a" : "b";
            values.Mood = n % 2 == 0 ? Mood.Calm : Mood.Angry;
            values.Position = new Vec3(n, 0, 0);
            values.Limit = n;
        }));
    }

    public static void ASoleListenerGetsTypedValuesWithoutAllocating()
    {
        var values = new Values();
        long rise = 0;
        values.Bind(Values.SignedChanged, change => rise += change.Value<long>() - change.Previous<long>());
        Equal(0L, Allocated(n => values.Signed = -n));
        Equal(values.Signed, rise);
    }

    public static void ASoleListenerLearnsTheFieldAndBoxedValuesOfEitherWidth()
    {
        var (values, unit, heard) = (new Values(), new Unit(), "");
        void Hear(ModelEvent change) =>
            heard = $"{change.Field.Name} {change.Previous<object>()} {change.Value<object>()}";
        values.Bind(Values.SignedChanged, Hear);
        unit.Bind(Unit.HealthChanged, Hear);
        for (int n = 1; n <= 3; n++) values.Signed = -5_000_000_000 * n;
        Equal("Signed -10000000000 -15000000000", heard);
        for (int n = 1; n <= 3; n++) unit.Health = -n;
        Equal("Health -2 -3", heard);
    }

    public static void RepeatedWritesStillSeeEveryChangeAroundThem()
    {
        var unit = new Unit();
        var heard = new List<string>();
        void Write()
        {
            unit.Health++;
            unit.Health++;
        }
        IDisposable first = unit.Bind(Unit.HealthChanged, _ => heard.Add("own"));
        unit.Bind(ModelEvent.Changed, _ => heard.Add("flush"));
        Write();
        ulong hash = unit.ContentHash();
        Write();
        Equal(true, hash != unit.ContentHash());
        unit.Flush();
        first.Dispose();
        Write();
        unit.Flush();
        Write();
        var battle = new Battle();
        battle.Bind(Unit.HealthChanged, _ => heard.Add("above"));
        battle.Queue.Add(unit);
        Write();
        Equal("own own own own flush flush above above", string.Join(" ", heard));
        var gear = new Gear { Damage = 1 };
        unit.Decorate(gear);
        Refused(ModelReason.ReadOnly, () => gear.Damage = 2);
    }

    public static void EachCallOnACollectionIsOneEvent()
    {
        var values = new Values();
        var heard = new List<string>();
        values.Bind(Values.NumbersChanged, change => heard.Add(string.Concat(change.Value<List<int>>())));
        values.Numbers.AddRange(new[] { 3, 1, 2 });
        values.Numbers.Sort();
        values.Numbers.Sort();
        values.Numbers.Reverse();
        values.Numbers.RemoveAll(number => number > 1);
        values.Numbers.Assign(new[] { 7, 8 });
        values.Numbers.Remove(7);
        values.Numbers.Clear();
        Equal("312 123 321 1 78 8 ", string.Join(" ", heard));
        IDictionary<string, float> weights = new Values { Weights = { ["b"] = 2, ["a"] = 1 } }.Weights;
        Equal("[a, 1] [b, 2]", string.Join(" ", weights));
    }

    public static void StructsAreCopiedInAndOut()
    {
        var stats = new Stats { Marks = { "a" } };
        var values = new Values { Stats = stats, History = { stats } };
        stats.Marks.Add("b");
        values.Stats.Copy().Marks.Clear();
        values.Stats = values.Stats.With(copy => copy.Power = 9);
        Equal((9, 1, 1), (values.Stats.Copy().Power, values.Stats.Copy().Marks.Count, values.History[0].Copy().Marks.Count));
        Equal(true, values.Buff.IsNull);
        Refused(ModelReason.WrongType, () => values.Stats = null);
        Refused(ModelReason.WrongType, () => values.Text = null);
        Refused(ModelReason.WrongType, () => values.Mood = (Mood)5);
        Refused(ModelReason.WrongType, () => values.Set("Small", "1"));
    }

    public static void PropertyChangedNamesTheProperty()
    {
        var hero = new Hero();
        var heard = new List<string>();
        PropertyChangedEventHandler handler = (sender, change) => heard.Add($"{sender == hero} {change.PropertyName}");
        ((INotifyPropertyChanged)hero).PropertyChanged += handler;
        hero.Path_ = "north";
        hero.Bag.Add(new Gear());
        hero.PropertyChanged -= handler;
        hero.Health = 1;
        Equal("True Path_,True Bag", string.Join(",", heard));
    }

    public static void TypesDescribeThemselves()
    {
        TypeDescription hero = new Hero().Describe();
        FieldDescription health = hero.Fields[0];
        Equal(("Hero", "Unit", "i32 Health", "Hp"), (hero.Name, hero.Base.Name, health.ToString(), health.Aliases[0]));
        Equal((true, true, false), (health.Bubbles, health.HasStorage, health.IsTransient));
        Equal("GearId SpareIds SpellId Level Favourite", string.Join(" ", hero.Links.Select(link => link.Field.Name)));
    }

    public static void ALongChainSavesWithoutRecursion()
    {
        Spell first = new Spell(), last = first;
        for (int i = 0; i < 50_000; i++) last = last.Next = new Spell { Cost = i };
        last.Next = first;
        Equal(50_001, Schema.FromBytes<Spell>(first.ToBytes()).Walk().Count());
    }

    public static void JsonKeepsEveryValue()
    {
        var values = new Values
        {
            Large = ulong.MaxValue, Signed = long.MinValue, Double = -0.0, Single = 7.038531e-26f,
            Text = "2020-01-02T03:04:05Z", Title = "\"\\\0\U0001F600", Position = new Vec3(float.NaN, float.MaxValue, 0.1f),
            Picture = new Resource("a", new byte[] { 255, 0 }), Huge = System.Numerics.BigInteger.Pow(-7, 99),
        };
        foreach (string json in new[] { values.ToJson(), "\uFEFF" + values.ToJson(indented: true) + "\r\n" })
            Equal(true, Schema.FromDocument<Values>(JsonSaves.Parse(json)).ToBytes().SequenceEqual(values.ToBytes()));
    }

    public static void OnlyStrictJsonIsRead()
    {
        string[] damaged =
        {
            "", "{", "{}{}", "[1,]", "[,1]", "[1,,2]", "[1 2]", "{'a':1,}", "{a:1}", "{1:1}", "{'a'}", "{'a':}", "{'a':,'b':1}",
            "[1:2]", "[1}", "{'a':1]", "[01]", "[0x1]", "[1.]", "[NaN]", "[1e999]", "[]//", "{},", "['\\ud800']", "['\\x']",
            "['\n']", "['\ud800']", "{'a':1,'a':2}", "[nul]", new string('[', 257) + new string(']', 257),
        };
        foreach (string json in damaged)
            Refused(ModelReason.Damaged, () => JsonSaves.Parse(json.Replace('\'', '"')), json);
        JsonSaves.Parse(new string('[', 256) + new string(']', 256));
    }

    public static void DamagedBytesChangeNothing()
    {
        var battle = new Battle { Round = 4, Queue = { new Unit() } };
        byte[] before = battle.ToBytes(), save = new Battle { Units = { ["a"] = new Hero() } }.ToBytes();
        for (int length = 0; length < save.Length; length++)
            Refused(ModelReason.Damaged, () => battle.LoadBytes(save.AsSpan(0, length)));
        Refused(ModelReason.Value, () => battle.LoadJson("{\"data\": {\"Round\": 1, \"Cells\": {\"x\": {}}}}"));
        Equal(true, battle.ToBytes().SequenceEqual(before));
    }

    private static long Allocated(Action<int> write)
    {
        for (int n = 1; n < 4; n++) write(n);
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int n = 4; n < 1000; n++) write(n);
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }

    private static void Equal<T>(T expected, T actual)
    {
        if (!EqualityComparer<T>.Default.Equals(expected, actual)) throw new Exception($"{actual}, not {expected}");
    }

    private static void Refused(ModelReason reason, Action action, string input = "")
    {
        try
        {
            action();
        }
        catch (ModelException refusal)
        {
            Equal(reason, refusal.Reason);
            return;
        }
        throw new Exception($"not refused as {reason}: {input}");
    }

    private static void Main()
    {
        foreach (var method in typeof(ModelCases).GetMethods().Where(method => method.IsStatic))
        {
            try
            {
                method.Invoke(null, null);
                Console.WriteLine($"{method.Name} ok");
            }
            catch (Exception error)
            {
                Console.WriteLine($"{method.Name} {error.InnerException}".Replace('\n', ' '));
            }
        }
    }
}
