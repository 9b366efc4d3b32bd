namespace Polyglot.Runtime
{
    using System;

    /// <summary>A `color`.</summary>
    [Serializable]
    public struct Rgba : IEquatable<Rgba>
    {
        /// <summary>A component.</summary>
        public float R, G, B, A;

        /// <summary>Sets every component.</summary>
        public Rgba(float r, float g, float b, float a) => (R, G, B, A) = (r, g, b, a);

        /// <inheritdoc/>
        public readonly bool Equals(Rgba other) =>
            R.Equals(other.R) && G.Equals(other.G) && B.Equals(other.B) && A.Equals(other.A);

        /// <inheritdoc/>
        public override readonly bool Equals(object other) => other is Rgba value && Equals(value);

        /// <inheritdoc/>
        public override readonly int GetHashCode() => HashCode.Combine(R, G, B, A);

        /// <inheritdoc/>
        public override readonly string ToString() => FormattableString.Invariant($"({R}, {G}, {B}, {A})");

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(Rgba a, Rgba b) => a.Equals(b);

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(Rgba a, Rgba b) => !a.Equals(b);

#if UNITY_5_3_OR_NEWER
        /// <summary>To Unity's type.</summary>
        public static implicit operator UnityEngine.Color(Rgba v) => new(v.R, v.G, v.B, v.A);

        /// <summary>From Unity's type.</summary>
        public static implicit operator Rgba(UnityEngine.Color v) => new(v.r, v.g, v.b, v.a);
#else
        /// <summary>To .NET's type.</summary>
        public static implicit operator System.Numerics.Vector4(Rgba v) => new(v.R, v.G, v.B, v.A);

        /// <summary>From .NET's type.</summary>
        public static implicit operator Rgba(System.Numerics.Vector4 v) => new(v.X, v.Y, v.Z, v.W);
#endif
    }
}
