namespace Polyglot.Runtime
{
    using System;

    /// <summary>A `quat`.</summary>
    [Serializable]
    public struct Quat : IEquatable<Quat>
    {
        /// <summary>A component.</summary>
        public float X, Y, Z, W;

        /// <summary>Sets every component.</summary>
        public Quat(float x, float y, float z, float w) => (X, Y, Z, W) = (x, y, z, w);

        /// <inheritdoc/>
        public readonly bool Equals(Quat other) =>
            X.Equals(other.X) && Y.Equals(other.Y) && Z.Equals(other.Z) && W.Equals(other.W);

        /// <inheritdoc/>
        public override readonly bool Equals(object other) => other is Quat value && Equals(value);

        /// <inheritdoc/>
        public override readonly int GetHashCode() => HashCode.Combine(X, Y, Z, W);

        /// <inheritdoc/>
        public override readonly string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z}, {W})");

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(Quat a, Quat b) => a.Equals(b);

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(Quat a, Quat b) => !a.Equals(b);

#if UNITY_5_3_OR_NEWER
        /// <summary>To Unity's type.</summary>
        public static implicit operator UnityEngine.Quaternion(Quat v) => new(v.X, v.Y, v.Z, v.W);

        /// <summary>From Unity's type.</summary>
        public static implicit operator Quat(UnityEngine.Quaternion v) => new(v.x, v.y, v.z, v.w);
#else
        /// <summary>To .NET's type.</summary>
        public static implicit operator System.Numerics.Quaternion(Quat v) => new(v.X, v.Y, v.Z, v.W);

        /// <summary>From .NET's type.</summary>
        public static implicit operator Quat(System.Numerics.Quaternion v) => new(v.X, v.Y, v.Z, v.W);
#endif
    }
}
