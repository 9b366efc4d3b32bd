namespace Polyglot.Runtime
{
    using System;
    using Internal;

    /// <summary>A point of a curve, with the slopes on either side.</summary>
    public struct CurveKey
    {
        /// <summary>Where it lies.</summary>
        public float Time;

        /// <summary>The curve's value there.</summary>
        public float Value;

        /// <summary>The slope coming in. One that is not finite makes a step.</summary>
        public float TangentIn;

        /// <summary>The slope going out. One that is not finite makes a step.</summary>
        public float TangentOut;

        /// <summary>Sets all four.</summary>
        public CurveKey(float time, float value, float tangentIn, float tangentOut)
        {
            Time = time;
            Value = value;
            TangentIn = tangentIn;
            TangentOut = tangentOut;
        }
    }

    /// <summary>A `curve` in a package.</summary>
    public readonly struct CurveView
    {
        internal CurveView(ArrayView<CurveKey, Plain<CurveKey>> keys)
        {
            Keys = keys;
        }

        /// <summary>The keys, in order of time.</summary>
        public ArrayView<CurveKey, Plain<CurveKey>> Keys { get; }

        /// <inheritdoc cref="Curve.Evaluate(float)"/>
        public float Evaluate(float time) => Curve.Evaluate(Keys.AsSpan(), time);

        /// <summary>A copy that owns its keys.</summary>
        public Curve ToObject() => new Curve { Keys = Keys.AsSpan().ToArray() };
    }

    /// <summary>A `curve` in an object.</summary>
    public sealed class Curve
    {
        /// <summary>The keys, in order of time.</summary>
        public CurveKey[] Keys = Array.Empty<CurveKey>();

        /// <summary>The value at a time: cubic between keys, level outside them, and 0 with no keys.</summary>
        public float Evaluate(float time) => Evaluate(Keys, time);

        /// <summary>Every runtime takes exactly these steps, so that all give the same bits.</summary>
        internal static float Evaluate(ReadOnlySpan<CurveKey> keys, float time)
        {
            if (keys.IsEmpty) return 0;
            int low = 0, high = keys.Length - 1;
            if (!(time > keys[low].Time)) return keys[low].Value;
            if (time >= keys[high].Time) return keys[high].Value;
            while (high - low > 1)
            {
                int middle = (low + high) / 2;
                if (keys[middle].Time <= time) low = middle;
                else high = middle;
            }
            CurveKey a = keys[low], b = keys[high];
            if (!float.IsFinite(a.TangentOut) || !float.IsFinite(b.TangentIn) || !(b.Time > a.Time)) return a.Value;
            double width = (double)b.Time - a.Time, s = ((double)time - a.Time) / width;
            double m0 = a.TangentOut * width, m1 = b.TangentIn * width, rise = (double)b.Value - a.Value;
            double c2 = 3 * rise - 2 * m0 - m1, c3 = m0 + m1 - 2 * rise;
            return (float)(a.Value + s * (m0 + s * (c2 + s * c3)));
        }
    }
}
