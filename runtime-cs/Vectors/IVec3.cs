namespace Polyglot.Runtime
{
    using System;

    /// <summary>An `ivec3`.</summary>
    [Serializable]
    public struct IVec3 : IEquatable<IVec3>
    {
        /// <summary>A component.</summary>
        public int X, Y, Z;

        /// <summary>Sets every component.</summary>
        public IVec3(int x, int y, int z) => (X, Y, Z) = (x, y, z);

        /// <inheritdoc/>
        public readonly bool Equals(IVec3 other) => X.Equals(other.X) && Y.Equals(other.Y) && Z.Equals(other.Z);

        /// <inheritdoc/>
        public override readonly bool Equals(object other) => other is IVec3 value && Equals(value);

        /// <inheritdoc/>
        public override readonly int GetHashCode() => HashCode.Combine(X, Y, Z);

        /// <inheritdoc/>
        public override readonly string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(IVec3 a, IVec3 b) => a.Equals(b);

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(IVec3 a, IVec3 b) => !a.Equals(b);

#if UNITY_5_3_OR_NEWER
        /// <summary>To Unity's type.</summary>
        public static implicit operator UnityEngine.Vector3Int(IVec3 v) => new(v.X, v.Y, v.Z);

        /// <summary>From Unity's type.</summary>
        public static implicit operator IVec3(UnityEngine.Vector3Int v) => new(v.x, v.y, v.z);
#else
        /// <summary>To floats, which hold integers exactly only up to 2^24.</summary>
        public static explicit operator System.Numerics.Vector3(IVec3 v) => new(v.X, v.Y, v.Z);
#endif
    }
}
