namespace Polyglot.Runtime
{
    using System;

    /// <summary>A `vec2`.</summary>
    [Serializable]
    public struct Vec2 : IEquatable<Vec2>
    {
        /// <summary>A component.</summary>
        public float X, Y;

        /// <summary>Sets every component.</summary>
        public Vec2(float x, float y) => (X, Y) = (x, y);

        /// <inheritdoc/>
        public readonly bool Equals(Vec2 other) => X.Equals(other.X) && Y.Equals(other.Y);

        /// <inheritdoc/>
        public override readonly bool Equals(object other) => other is Vec2 value && Equals(value);

        /// <inheritdoc/>
        public override readonly int GetHashCode() => HashCode.Combine(X, Y);

        /// <inheritdoc/>
        public override readonly string ToString() => FormattableString.Invariant($"({X}, {Y})");

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(Vec2 a, Vec2 b) => a.Equals(b);

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(Vec2 a, Vec2 b) => !a.Equals(b);

#if UNITY_5_3_OR_NEWER
        /// <summary>To Unity's type.</summary>
        public static implicit operator UnityEngine.Vector2(Vec2 v) => new(v.X, v.Y);

        /// <summary>From Unity's type.</summary>
        public static implicit operator Vec2(UnityEngine.Vector2 v) => new(v.x, v.y);
#else
        /// <summary>To .NET's type.</summary>
        public static implicit operator System.Numerics.Vector2(Vec2 v) => new(v.X, v.Y);

        /// <summary>From .NET's type.</summary>
        public static implicit operator Vec2(System.Numerics.Vector2 v) => new(v.X, v.Y);
#endif
    }
}
