namespace Polyglot.Runtime
{
    using System;

    /// <summary>An `ivec2`.</summary>
    [Serializable]
    public struct IVec2 : IEquatable<IVec2>
    {
        /// <summary>A component.</summary>
        public int X, Y;

        /// <summary>Sets every component.</summary>
        public IVec2(int x, int y) => (X, Y) = (x, y);

        /// <inheritdoc/>
        public readonly bool Equals(IVec2 other) => X.Equals(other.X) && Y.Equals(other.Y);

        /// <inheritdoc/>
        public override readonly bool Equals(object other) => other is IVec2 value && Equals(value);

        /// <inheritdoc/>
        public override readonly int GetHashCode() => HashCode.Combine(X, Y);

        /// <inheritdoc/>
        public override readonly string ToString() => FormattableString.Invariant($"({X}, {Y})");

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(IVec2 a, IVec2 b) => a.Equals(b);

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(IVec2 a, IVec2 b) => !a.Equals(b);

#if UNITY_5_3_OR_NEWER
        /// <summary>To Unity's type.</summary>
        public static implicit operator UnityEngine.Vector2Int(IVec2 v) => new(v.X, v.Y);

        /// <summary>From Unity's type.</summary>
        public static implicit operator IVec2(UnityEngine.Vector2Int v) => new(v.x, v.y);
#else
        /// <summary>To floats, which hold integers exactly only up to 2^24.</summary>
        public static explicit operator System.Numerics.Vector2(IVec2 v) => new(v.X, v.Y);
#endif
    }
}
