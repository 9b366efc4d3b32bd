namespace Polyglot.Runtime
{
    using System;

    /// <summary>A `vec3`.</summary>
    [Serializable]
    public struct Vec3 : IEquatable<Vec3>
    {
        /// <summary>A component.</summary>
        public float X, Y, Z;

        /// <summary>Sets every component.</summary>
        public Vec3(float x, float y, float z) => (X, Y, Z) = (x, y, z);

        /// <inheritdoc/>
        public readonly bool Equals(Vec3 other) => X.Equals(other.X) && Y.Equals(other.Y) && Z.Equals(other.Z);

        /// <inheritdoc/>
        public override readonly bool Equals(object other) => other is Vec3 value && Equals(value);

        /// <inheritdoc/>
        public override readonly int GetHashCode() => HashCode.Combine(X, Y, Z);

        /// <inheritdoc/>
        public override readonly string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(Vec3 a, Vec3 b) => a.Equals(b);

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(Vec3 a, Vec3 b) => !a.Equals(b);

#if UNITY_5_3_OR_NEWER
        /// <summary>To Unity's type.</summary>
        public static implicit operator UnityEngine.Vector3(Vec3 v) => new(v.X, v.Y, v.Z);

        /// <summary>From Unity's type.</summary>
        public static implicit operator Vec3(UnityEngine.Vector3 v) => new(v.x, v.y, v.z);
#else
        /// <summary>To .NET's type.</summary>
        public static implicit operator System.Numerics.Vector3(Vec3 v) => new(v.X, v.Y, v.Z);

        /// <summary>From .NET's type.</summary>
        public static implicit operator Vec3(System.Numerics.Vector3 v) => new(v.X, v.Y, v.Z);
#endif
    }
}
