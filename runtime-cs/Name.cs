namespace Polyglot.Runtime
{
    using System;

    /// <summary>A `name` in a package: text that compares and hashes without ASCII case.</summary>
    public readonly struct NameView : IEquatable<NameView>, IEquatable<string>, IComparable<NameView>
    {
        internal NameView(Utf8Text text)
        {
            Text = text;
        }

        /// <summary>The name as it was written.</summary>
        public Utf8Text Text { get; }

        /// <summary>How many bytes it has.</summary>
        public int Length => Text.Length;

        /// <summary>The bytes where they lie.</summary>
        public ReadOnlySpan<byte> Span => Text.Span;

        /// <summary>A new string.</summary>
        public override string ToString() => Text.ToString();

        /// <inheritdoc/>
        public bool Equals(NameView other) => CompareTo(other) == 0;

        /// <inheritdoc/>
        public bool Equals(string other) => other != null && ((TextKey)other).CompareTo(Span, true) == 0;

        /// <inheritdoc/>
        public override bool Equals(object other) => other is NameView name && Equals(name);

        /// <inheritdoc/>
        public int CompareTo(NameView other) => TextKey.Compare(Span, other.Span, true);

        /// <inheritdoc/>
        public override int GetHashCode()
        {
            int hash = 0;
            foreach (byte unit in Span) hash = unchecked(hash * 31 + TextKey.Fold(unit));
            return hash;
        }

        /// <inheritdoc cref="ToString"/>
        public static implicit operator string(NameView name) => name.ToString();

        /// <inheritdoc cref="Text"/>
        public static implicit operator Utf8Text(NameView name) => name.Text;

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(NameView a, NameView b) => a.Equals(b);

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(NameView a, NameView b) => !a.Equals(b);

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(NameView a, string b) => a.Equals(b);

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(NameView a, string b) => !a.Equals(b);

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(string a, NameView b) => b.Equals(a);

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(string a, NameView b) => !b.Equals(a);
    }

    /// <summary>A `name` in an object: a string that compares and hashes without ASCII case, in any culture.</summary>
    public readonly struct Name : IEquatable<Name>
    {
        private readonly string _text;

        /// <summary>Null is the empty name.</summary>
        public Name(string text)
        {
            _text = text;
        }

        /// <summary>The name as it was written.</summary>
        public override string ToString() => _text ?? "";

        /// <inheritdoc/>
        public bool Equals(Name other)
        {
            string a = ToString(), b = other.ToString();
            if (a.Length != b.Length) return false;
            for (int i = 0; i < a.Length; i++)
                if (TextKey.Fold(a[i]) != TextKey.Fold(b[i])) return false;
            return true;
        }

        /// <inheritdoc/>
        public override bool Equals(object other) => other is Name name && Equals(name);

        /// <inheritdoc/>
        public override int GetHashCode()
        {
            // Seeded for each process, so that a package cannot choose keys that collide in a dictionary.
            var hash = new HashCode();
            foreach (char unit in ToString()) hash.Add(TextKey.Fold(unit));
            return hash.ToHashCode();
        }

        /// <inheritdoc cref="Name(string)"/>
        public static implicit operator Name(string text) => new Name(text);

        /// <inheritdoc cref="ToString"/>
        public static implicit operator string(Name name) => name.ToString();

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(Name a, Name b) => a.Equals(b);

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(Name a, Name b) => !a.Equals(b);

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(Name a, string b) => a.Equals(new Name(b));

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(Name a, string b) => !a.Equals(new Name(b));

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(string a, Name b) => b.Equals(new Name(a));

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(string a, Name b) => !b.Equals(new Name(a));
    }
}
