namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;

    /// <summary>Which of a package's structs, fields and members are which of a reader's.</summary>
    internal sealed class Matching
    {
        /// <summary>What an object of each stored struct is read as, or null if it is left out.</summary>
        public readonly StructInfo[] Becomes;

        /// <summary>The reader's match for each stored struct, or null.</summary>
        private readonly StructInfo[] _structs;

        /// <summary>A number for each name in the reader's schema. No other name can match.</summary>
        private readonly Dictionary<string, int> _numbers = new Dictionary<string, int>();

        /// <summary>Kept because subtypes share their base's fields, whose names may be long and many.</summary>
        private readonly Dictionary<Declaration, int[]> _spellings = new Dictionary<Declaration, int[]>();
        private readonly Dictionary<(StructInfo, StructInfo), FieldInfo[]> _fields = new();
        private readonly Dictionary<(EnumInfo, EnumInfo), MemberMatching> _members = new();

        public Matching(SchemaInfo stored, SchemaInfo reader)
        {
            Number(reader.Structs);
            foreach (StructInfo one in reader.Structs) Number(one.OwnFields);
            foreach (EnumInfo one in reader.Enums) Number(one.Members);
            _structs = new StructInfo[stored.Structs.Length];
            StructInfo[] matches = Match(stored.Structs, reader.Structs);
            foreach (StructInfo one in reader.Structs)
                if (matches[one.Id] != null) _structs[matches[one.Id].Id] = one;
            Becomes = new StructInfo[stored.Structs.Length];
            foreach (StructInfo one in stored.Structs)
                Becomes[one.Id] = _structs[one.Id] ?? (one.Base is null ? null : Becomes[one.Base.Id]);
        }

        /// <summary>The stored field, or null, for each of the reader's.</summary>
        public FieldInfo[] Fields(StructInfo stored, StructInfo wanted) =>
            _fields.TryGetValue((stored, wanted), out FieldInfo[] known)
                ? known
                : _fields[(stored, wanted)] = Match(stored.Fields, wanted.Fields);

        public MemberMatching Members(EnumInfo stored, EnumInfo wanted) =>
            _members.TryGetValue((stored, wanted), out MemberMatching known)
                ? known
                : _members[(stored, wanted)] =
                    new MemberMatching(stored, wanted, Match(stored.Members, wanted.Members));

        /// <summary>Whether a value of one type can ever be one of the other. Containers are not looked into.</summary>
        public bool CanConvert(TypeInfo stored, TypeInfo wanted)
        {
            if (stored.Code == Code.Struct && wanted.Code == Code.Struct)
            {
                for (StructInfo one = stored.Struct; one != null; one = one.Base)
                    if (_structs[one.Id]?.Covers(wanted.Struct) == true) return true;
                return false;
            }
            if (stored.Code == wanted.Code) return stored.Enum?.IsFlags == wanted.Enum?.IsFlags;
            if (stored.IsText && wanted.IsText) return stored.Code != Code.Json && wanted.Code != Code.Json;
            return (stored.IsInteger && IsNumber(wanted))
                || (wanted.IsInteger && IsNumber(stored))
                || (stored.IsFloat && wanted.IsFloat)
                || (stored.IsPointer && wanted.IsPointer)
                || (stored.Code is Code.Array or Code.FixedArray && wanted.Code is Code.Array or Code.FixedArray);
        }

        /// <summary>Whether the paths that follow the stored struct's key would follow the reader's.</summary>
        public bool KeyStays(StructInfo stored, StructInfo wanted)
        {
            if (wanted.Key?.Fields.Length != 1) return false;
            FieldInfo key = wanted.Key.Fields[0], old = Fields(stored, wanted)[Array.IndexOf(wanted.Fields, key)];
            return old == stored.Key.Fields[0]
                && (old.Type.IsInteger ? key.Type.IsInteger : key.Type.Code == Code.String);
        }

        private static bool IsNumber(TypeInfo type) => type.Code is > Code.Bool and <= Code.Fixed or Code.BigInt;

        private static string Spelling(string name) => name.Replace("_", "").ToLowerInvariant();

        private void Number(IEnumerable<Declaration> declarations)
        {
            foreach (Declaration one in declarations)
                foreach (string name in one.Names) _numbers.TryAdd(Spelling(name), _numbers.Count);
        }

        /// <summary>The number of its name or else -1, then with `aliases` those of its aliases.</summary>
        private ReadOnlySpan<int> Spellings(Declaration declaration, bool aliases)
        {
            if (!_spellings.TryGetValue(declaration, out int[] numbers))
            {
                int[] all = Array.ConvertAll(
                    declaration.Names, name => _numbers.TryGetValue(Spelling(name), out int number) ? number : -1);
                var seen = all.Length > 1 ? new HashSet<int>() : null;
                numbers = _spellings[declaration] = seen is null ? all : Array.FindAll(all, seen.Add);
            }
            return aliases ? numbers : numbers.AsSpan(0, 1);
        }

        /// <summary>The stored item, or null, for each wanted one.</summary>
        private T[] Match<T>(T[] stored, T[] wanted) where T : Declaration
        {
            var found = new T[wanted.Length];
            var taken = new bool[stored.Length];
            Pass(false);
            Pass(true);
            return found;

            void Pass(bool aliases)
            {
                var free = new Dictionary<int, Queue<int>>();
                for (int i = 0; i < stored.Length; i++)
                {
                    if (taken[i]) continue;
                    foreach (int number in Spellings(stored[i], aliases))
                    {
                        if (!free.TryGetValue(number, out Queue<int> queue)) queue = free[number] = new Queue<int>();
                        queue.Enqueue(i);
                    }
                }
                for (int i = 0; i < wanted.Length; i++)
                {
                    if (found[i] != null) continue;
                    int first = stored.Length;
                    foreach (int number in Spellings(wanted[i], aliases))
                    {
                        if (!free.TryGetValue(number, out Queue<int> queue)) continue;
                        while (queue.Count > 0 && taken[queue.Peek()]) queue.Dequeue();
                        if (queue.Count > 0) first = Math.Min(first, queue.Peek());
                    }
                    if (first < stored.Length) (found[i], taken[first]) = (stored[first], true);
                }
            }
        }
    }
}
