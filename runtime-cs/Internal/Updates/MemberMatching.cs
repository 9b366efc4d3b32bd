namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;

    /// <summary>Carries the values of a package's enum or flags to the reader's.</summary>
    internal sealed class MemberMatching
    {
        private const int Remembered = 64;

        private readonly EnumInfo _stored;
        private readonly ulong? _fallback;

        /// <summary>For each stored value, the match of its first member that has one; for flags, of all.</summary>
        private readonly Dictionary<ulong, ulong> _values = new Dictionary<ulong, ulong>();

        /// <summary>The latest answers, by the low bits of the value.</summary>
        private readonly (bool IsSet, ulong Value, ulong Result)[] _latest = new (bool, ulong, ulong)[Remembered];

        /// <summary>`matches` has the stored member, or null, for each of the reader's.</summary>
        public MemberMatching(EnumInfo stored, EnumInfo wanted, MemberInfo[] matches)
        {
            _stored = stored;
            var matched = new Dictionary<MemberInfo, ulong>();
            for (int i = 0; i < matches.Length; i++)
                if (matches[i] != null) matched[matches[i]] = wanted.Members[i].Value;
            _fallback = wanted.Fallback?.Value;
            foreach (MemberInfo member in stored.Members)
            {
                if (!matched.TryGetValue(member, out ulong value)) continue;
                if (!_values.TryAdd(member.Value, value) && stored.IsFlags) _values[member.Value] |= value;
                if (member == stored.Fallback) _fallback ??= value;
            }
        }

        /// <summary>False if the reader has no member for it.</summary>
        [MethodImpl(Raw.Inline)]
        public bool TryConvert(ulong value, out ulong result)
        {
            ref var latest = ref _latest[value % Remembered];
            if (!latest.IsSet || latest.Value != value) latest = (Look(value, out ulong found), value, found);
            result = latest.Result;
            return latest.IsSet;
        }

        public string NameOf(ulong value) =>
            Array.Find(_stored.Members, member => member.Value == value)?.Name ?? value.ToString();

        private bool Look(ulong value, out ulong result)
        {
            result = 0;
            if (_stored.IsFlags)
            {
                ulong covered = 0;
                foreach ((ulong bits, ulong match) in _values)
                    if ((value & bits) == bits) (covered, result) = (covered | bits, result | match);
                if (covered == value) return true;
            }
            else if (_values.TryGetValue(value, out result)) return true;
            result |= _fallback ?? 0;
            return _fallback.HasValue;
        }
    }
}
