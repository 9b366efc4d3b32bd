// Each public method is a test. The program runs them all in a folder of packages, and prints a line for each.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading.Tasks;
using Game;
using Polyglot.Runtime;

internal static class Cases
{
    private static readonly byte[] GameBytes = File.ReadAllBytes("game.pkg");
    private static readonly Package Shared = Schema.Open(GameBytes);
    private static readonly Odd.Package Words = Odd.Schema.OpenFile("odd.pkg");
    private static readonly string[] Keys = { "", "B", "_x", "a", "\uFF21", "\uFFFD", "\U0001F600" };

    private static void Main()
    {
        foreach (var method in typeof(Cases).GetMethods().Where(method => method.IsStatic))
        {
            try
            {
                method.Invoke(null, null);
                Console.WriteLine($"{method.Name} ok");
            }
            catch (Exception error)
            {
                Console.WriteLine($"{method.Name} {error.InnerException.ToString().Replace('\n', ' ')}");
            }
        }
    }

    private static void Same<T>(T expected, T actual, [CallerLineNumber] int line = 0)
    {
        if (!EqualityComparer<T>.Default.Equals(expected, actual))
            throw new Exception($"line {line}: {actual}, not {expected}");
    }

    private static void True(bool condition, [CallerLineNumber] int line = 0) => Same(true, condition, line);

    private static T Throws<T>(Func<object> action, [CallerLineNumber] int line = 0) where T : Exception
    {
        try { action(); }
        catch (T error) { return error; }
        throw new Exception($"line {line}: no {typeof(T).Name}");
    }

    private static WeaponView Sword(Package package) =>
        package.TryFind("items/sword", out WeaponView sword) ? sword : default;

    public static void CastsFollowTheRuntimeType()
    {
        ItemView item = Sword(Shared);
        Same(TypeId.Weapon, item.TypeId);
        True(item.TryCast(out WeaponView weapon) && weapon == Sword(Shared) && weapon.Damage == Fixed.Parse("12.5"));
        True(!item.Parts[0].TryCast(out weapon) && weapon.IsNull);
        True(!item.TryCast(out MoveView _) && !Shared.TryFind("items/sword", out MoveView _));
        True(item.ToObject() is Weapon && Schema.Create(item.TypeId) is Weapon);
        True(Schema.IsA(TypeId.Weapon, TypeId.Item) && !Schema.IsA(TypeId.Item, TypeId.Weapon));
        Same("Weapon items/sword", item.ToString());
        var all = Shared.All<ItemView>();
        True(all.Count == 4 && all.SequenceEqual(Enumerable.Range(0, 4).Select(i => all[i])));
    }

    public static void NullViewsThrow()
    {
        Shared.TryFindMoveById(1, out MoveView move);
        True(move.Effect.IsNull && move.Effect == default);
        True(move.Effect.ToObject() is null && !move.Effect.Walk().Any());
        Throws<NullReferenceException>(() => move.Effect.Tint);
        Throws<NullReferenceException>(() => move.Effect.Id);
        Throws<NullReferenceException>(() => default(ItemView).Parts);
        Throws<NullReferenceException>(() => default(ItemView).Icon);
        Throws<NullReferenceException>(() => default(ItemView).Offset);
        Throws<NullReferenceException>(() => default(ResourceView).Length);
        Throws<NullReferenceException>(() => Shared.All<ItemView>().GetEnumerator().Current.Level);
        Throws<IndexOutOfRangeException>(() => Sword(Shared).Parts[2]);
        Throws<NullReferenceException>(() => Sword(Shared).Parts.GetEnumerator().Current);
        Throws<IndexOutOfRangeException>(() => Shared.All<ItemView>()[-1]);
        Throws<IndexOutOfRangeException>(() => Shared.FindItemByLevel(7)[1]);
        True(default(Utf8Text) == "" && !default(ObjectRange<ItemView>).Any());
    }

    public static void ViewsOfAnotherSchemaAreRefused()
    {
        Throws<ArgumentException>(() => Shared.All<Odd.LinkView>());
        Throws<ArgumentException>(() => Sword(Shared).TryCast(out Odd.LinkView _));
    }

    public static void ViewsOutliveDisposalAndTheCallersArray()
    {
        static WeaponView Orphan()
        {
            byte[] bytes = (byte[])GameBytes.Clone();
            using var package = Schema.Open(bytes);
            Array.Clear(bytes, 0, bytes.Length);
            return Sword(package);
        }

        WeaponView sword = Orphan();
        ReadOnlySpan<byte> title = Orphan().Title.Span;
        for (int round = 0; round < 3; round++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
            for (int i = 0; i < 50; i++) Odd.Schema.OpenFile("empty.pkg");
        }
        Same("Ember Sword", Encoding.UTF8.GetString(title));
        Same("hilt", sword.ToObject().Parts[1].Id);
    }

    public static void EveryWayToOpenReadsAlike()
    {
        IntPtr memory = Marshal.AllocHGlobal(GameBytes.Length + 8);
        Marshal.Copy(GameBytes, 0, memory + 3, GameBytes.Length);
        Package odd = Schema.UnsafeOpen(memory + 3, GameBytes.Length);
        Marshal.Copy(GameBytes, 0, memory, GameBytes.Length);
        Package borrowed = Schema.UnsafeOpen(memory, GameBytes.Length), mapped = Schema.UnsafeMapFile("game.pkg");
        var others = new[] { Schema.OpenFile("game.pkg"), Schema.OpenTrusted(GameBytes), Schema.UnsafeOpen(GameBytes) };
        foreach (Package package in others.Concat(new[] { odd, borrowed, mapped }))
        {
            True(Sword(package).Title == "Ember Sword" && Sword(package).Offset.AsSpan()[1] == 0.5f);
            package.Dispose();
            package.Dispose();
        }
        Marshal.FreeHGlobal(memory);
        Throws<ObjectDisposedException>(() => Sword(mapped));
        Throws<ObjectDisposedException>(() => borrowed.FindItemByLevel(3));
    }

    public static void RefusalsHaveReasons()
    {
        static Reason Why(Func<object> open) => Throws<PackageException>(open).Reason;

        foreach (string path in new[] { "missing.pkg", ".", "", null, "a\0b" })
            Same(Reason.Io, Why(() => Schema.OpenFile(path)));
        Same(Reason.NotAPackage, Why(() => Schema.Open((byte[])null)));
        Same(Reason.NotAPackage, Why(() => Schema.OpenTrusted(new byte[0])));
        Same(Reason.NotAPackage, Why(() => Schema.UnsafeOpen(IntPtr.Zero, 100)));
        Same(Reason.Groups, Why(() => Schema.UnsafeMapFile("server.pkg")));
        byte[] changed = (byte[])GameBytes.Clone();
        changed[8] ^= 1;
        Same(Reason.Checksum, Why(() => Schema.Open(changed)));
        Same(Shared.Count, Schema.OpenTrusted(changed).Count);
    }

    public static void ReadingAndFindingAllocateNothing()
    {
        byte[] utf8 = Encoding.UTF8.GetBytes("sword");
        string medium = new string('é', 500), longest = new string('é', 5000);
        long Work()
        {
            long sum = 0;
            foreach (ItemView item in Shared.All<ItemView>())
            {
                foreach (ItemView part in item.Parts) sum += part.Title.Span.Length + (part.Price ?? 0);
                foreach (var (key, value) in item.Stats) sum += key == "speed" ? 1 : 0;
                foreach (ItemView peer in Shared.FindItemByRarityLevelRange(item.Rarity, 1, 99)) sum += peer.Level;
                sum += Shared.TryFindItemById(item.Id, out ItemView again) && again == item ? 1 : 0;
                sum += item.Stats.TryGetValue("weight", out _) && item.Effects.ContainsKey(Trigger.OnHit) ? 1 : 0;
            }
            True(Shared.TryFindItemById("sword", out _) && Shared.TryFindItemById("a sword".AsSpan(2), out _));
            True(Shared.TryFindItemById(utf8, out _) && Shared.TryFind("moves/3", out MoveView _));
            True(!Shared.TryFindItemById(medium, out _) && !Shared.TryFindItemById(longest, out _));
            return sum + Words.FindWordByLabel("IRON").Count;
        }

        long expected = Work(), before = GC.GetAllocatedBytesForCurrentThread(), actual = Work();
        Same(0, GC.GetAllocatedBytesForCurrentThread() - before);
        Same(expected, actual);
    }

    public static void ManyThreadsReadAtOnce() =>
        Parallel.For(0, 2000, _ => Same(2, Sword(Shared).ToObject().Moves.Count));

    public static void KeysAreFoundInAnyCulture()
    {
        // Turkish, where the machine has it: there, I and i are different letters.
        var culture =
            (CultureInfo)(CultureInfo.GetCultures(CultureTypes.AllCultures).FirstOrDefault(one => one.Name == "tr-TR")
            ?? CultureInfo.InvariantCulture).Clone();
        culture.NumberFormat.NegativeSign = "~";
        culture.NumberFormat.NumberDecimalSeparator = ",";
        CultureInfo.CurrentCulture = culture;
        foreach (string key in Keys.Append(new string('é', 2000)))
            True(Words.TryFindWordByText(key, out var word) && word.Text == key);
        foreach (string key in new[] { "b", "\uD83D", null }) True(!Words.TryFindWordByText(key, out _));
        Words.TryFindWordByText("a", out var first);
        True(first.Label == "IRON" && first.Label != "İRON" && first.Scores["FIRE"] == 1 && first.Small[-128]);
        True(first.ToObject().Scores["FIRE"] == 1 && first.ToObject().Label == "iron");
        Throws<KeyNotFoundException>(() => first.Scores["water"]);
        True(Words.TryFind("links/-1", out Odd.LinkView link) && Words.PathOf(link) == "links/-1");
        foreach (string path in new[] { "links/", "links/-0", "links/01", "links/+1", "links/4294967297" })
            True(Words.Find(path).IsNull);
        Same("-1.5", Fixed.Parse("-1.50").ToString());
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
    }

    public static void FloatRangesLeaveOutNan()
    {
        Same(8, Words.FindWordByWeight(-0f).Count);
        Same(0, Words.FindWordByWeightRange(float.NaN, 1).Count + Words.FindWordByWeightRange(1, -1).Count);
    }

    public static void AMillionPointersNeedNoRecursion()
    {
        using var package = Odd.Schema.OpenFile("chain.pkg");
        package.TryFindLinkById(0, out Odd.LinkView head);
        Odd.Link first = head.ToObject(), link = first;
        for (int i = 0; i < 1_000_000; i++) link = link.Next;
        True(ReferenceEquals(first, link) && first.Next.Id == 1);
        Same(1_000_000, head.Walk().Count());
        Same(1_000_000, first.Walk().Count());
    }

    public static void OneConverterSharesTargets()
    {
        var converter = new Converter();
        Weapon sword = Sword(Shared).ToObject(converter);
        var all = converter.ConvertAll(Shared);
        Weapon glaive = all.OfType<Weapon>().Single(one => one.Id == "glaive");
        True(all.Contains(sword) && glaive.Icon == sword.Icon && glaive.Parts[1] == sword.Parts[0]);
        True(Sword(Shared).ToObject().Icon != sword.Icon && Sword(Schema.Open(GameBytes)).ToObject(converter) != sword);
        Same(all.Count, Schema.ReadObjects(GameBytes).Count);
        Same(128, sword.Icon.Image.Bytes.Length);
    }

    public static void VisitorsSeeEveryFieldAndWalksEveryTarget()
    {
        var lister = new Lister();
        Sword(Shared).Visit(lister);
        Same(
            "Id sword Title Ember Sword Rarity 1 Level 7 Price 1200 Icon icons/weapon Parts items/blade items/hilt "
            + "Stats speed 1.25 weight 3.5 Effects 1 effects/burn Offset 0 0.5 0 "
            + "Damage 12.5 Elements Moves moves/1 moves/3",
            string.Join(" ", lister.Seen));
        var names = new List<string>();
        Sword(Shared).ToObject().Visit((name, value) => names.Add(value is ushort ? $"{name}={value}" : name));
        Same(
            "Id Title Rarity Level=7 Price Icon Parts Stats Effects Offset Damage Elements Moves",
            string.Join(" ", names));
        Same(
            "items/sword icons/weapon items/blade items/hilt effects/burn moves/1 moves/3 icons/part",
            string.Join(" ", Sword(Shared).Walk().Select(one => one.Path)));
        Same(8, Sword(Shared).ToObject().Walk().Count());
    }

    public static void NewObjectsHaveTheExactDefaults()
    {
        var made = new Odd.Defaults();
        Same(0x7FC00000, BitConverter.SingleToInt32Bits(made.Nan));
        Same(0x7FF8000000000000, BitConverter.DoubleToInt64Bits(made.WideNan));
        Same(int.MinValue, BitConverter.SingleToInt32Bits(made.NegativeZero));
        Same((double.NegativeInfinity, 2.2f, float.MaxValue), (made.Infinite, made.Short, made.Greatest));
        Same(
            (long.MinValue, ulong.MaxValue, Odd.Signed.Minus, Odd.Signed.Low),
            (made.Least, made.Most, made.Minus, made.First));
        Same("*/ <&> \u2028 \"\"\" \\", made.Text);
        True(made.Present == 0 && made.Absent is null && made.Turn == new Quat(0, 0, 0, 1) && made.Json == "null");
        Same("-123456789012345678901234567890", made.Big.ToString());
        Same(6, made.Grid.SelectMany(row => row).Distinct().Count(pair => pair.First == 7));
        True(made.Names[1] == "" && new Weapon().Level == 1 && new Weapon().Parts.Count == 0);
    }

    public static void FixedParsesExactlyOrNotAtAll()
    {
        Same(Fixed.MinValue, Fixed.Parse("-9223372036854.775808"));
        Same(Fixed.FromMillionths(500_000), Fixed.Parse("+.50000000"));
        foreach (
            string text in new[] { "", "-", ".", "1,5", "1e3", " 1", "0.0000001", "9223372036854.775808", "1.2.3" })
            True(!Fixed.TryParse(text, out _));
        Same(0.000001m, (decimal)Fixed.FromMillionths(1));
    }

    public static void APatchGivesTheNewBytesAndLeavesTheOldPackageValid()
    {
        byte[] older = File.ReadAllBytes("older.pkg"), patch = File.ReadAllBytes("odd.patch");
        True(Odd.Schema.ApplyPatch(older, patch).SequenceEqual(File.ReadAllBytes("odd.pkg")));
        StoredPackage stored = Odd.Schema.Store(older), patched = stored.Apply(patch);
        Odd.Package before = Odd.Schema.Open(stored), after = Odd.Schema.Open(patched);
        Same(Reason.Patch, Throws<PackageException>(() => patched.Apply(patch)).Reason);
        True(before.Checksum == stored.Checksum && after.Checksum == Words.Checksum);
        stored = patched = null;
        GC.Collect();
        GC.WaitForPendingFinalizers();
        True(before.TryFindLinkById(7, out _) && !after.TryFindLinkById(7, out _));
        Same(Words.Count, Odd.Schema.Open(older, patches: new[] { patch }).Count);
        Same(Words.Count, Odd.Schema.OpenTrusted(older, patches: new[] { patch }).Count);
        Same(Reason.Io, Throws<PackageException>(() => Odd.Schema.OpenFile("older.pkg", new[] { "none" })).Reason);
    }

    public static void EveryWayOfOpeningConvertsAndLinks()
    {
        byte[] older = File.ReadAllBytes("older.pkg"), odd = File.ReadAllBytes("odd.pkg");
        using (Odd.Package mapped = Odd.Schema.UnsafeMapFile("older.pkg")) True(mapped.TryFindLinkById(7, out _));
        Same(7, ((Odd.Link)Odd.Schema.ReadObjects(older)[0]).Id);
        Same(Words.Count + 1, Odd.Schema.Open(older, dependencies: new[] { odd }).Count);
        Same(Words.Count + 1, Odd.Schema.OpenTrusted(older, dependencies: new[] { odd, odd }).Count);
        Same(Reason.NotAPackage, Throws<PackageException>(() => Odd.Schema.Open(odd, null, new byte[1][])).Reason);
    }

    public static void VectorsConvert()
    {
        System.Numerics.Vector4 tint = Sword(Shared).Effects[Trigger.OnHit].Tint;
        Same(new Rgba(1, 0x60 / 255f, 0x20 / 255f, 1), (Rgba)tint);
    }

    private sealed class Lister : Visitor
    {
        public readonly List<object> Seen = new List<object>();

        public override bool Field(string name)
        {
            Seen.Add(name);
            return name != "Elements";
        }

        public override void Signed(long value) => Seen.Add(value);
        public override void Unsigned(ulong value) => Seen.Add(value);
        public override void Real(double value) => Seen.Add(value.ToString(CultureInfo.InvariantCulture));
        public override void Fixed(Fixed value) => Seen.Add(value);
        public override void Text(Utf8Text value) => Seen.Add(value);
        public override void Pointer(ObjectView target) => Seen.Add(target.Path);
    }
}
