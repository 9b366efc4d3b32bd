namespace Polyglot.Runtime
{
    using System;

    /// <summary>A `vec4`.</summary>
    [Serializable]
    public struct Vec4 : IEquatable<Vec4>
    {
        /// <summary>A component.</summary>
        public float X, Y, Z, W;

        /// <summary>Sets every component.</summary>
        public Vec4(float x, float y, float z, float w) => (X, Y, Z, W) = (x, y, z, w);

        /// <inheritdoc/>
        public readonly bool Equals(Vec4 other) =>
            X.Equals(other.X) && Y.Equals(other.Y) && Z.Equals(other.Z) && W.Equals(other.W);

        /// <inheritdoc/>
        public override readonly bool Equals(object other) => other is Vec4 value && Equals(value);

        /// <inheritdoc/>
        public override readonly int GetHashCode() => HashCode.Combine(X, Y, Z, W);

        /// <inheritdoc/>
        public override readonly string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z}, {W})");

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(Vec4 a, Vec4 b) => a.Equals(b);

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(Vec4 a, Vec4 b) => !a.Equals(b);

#if UNITY_5_3_OR_NEWER
        /// <summary>To Unity's type.</summary>
        public static implicit operator UnityEngine.Vector4(Vec4 v) => new(v.X, v.Y, v.Z, v.W);

        /// <summary>From Unity's type.</summary>
        public static implicit operator Vec4(UnityEngine.Vector4 v) => new(v.x, v.y, v.z, v.w);
#else
        /// <summary>To .NET's type.</summary>
        public static implicit operator System.Numerics.Vector4(Vec4 v) => new(v.X, v.Y, v.Z, v.W);

        /// <summary>From .NET's type.</summary>
        public static implicit operator Vec4(System.Numerics.Vector4 v) => new(v.X, v.Y, v.Z, v.W);
#endif
    }
}
