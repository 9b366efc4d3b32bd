namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections;
    using System.Collections.Generic;
    using System.Runtime.InteropServices;

    /// <summary>
    /// Makes values of one C# type for code that knows only the schema's tables. Generated code names each such type
    /// once, which takes the place of reflection.
    /// </summary>
    public sealed class Maker
    {
        internal Func<int, IList> NewList;
        internal Func<IDictionary> NewDictionary;
        internal Boxing Boxing;

        private Maker()
        {
        }

        /// <summary>For a number, an enum or a vector.</summary>
        public static Maker Plain<T>() where T : unmanaged => new Maker { Boxing = new Boxing<T>() };

        /// <summary>For `T[]` in the schema.</summary>
        public static Maker List<T>() => new Maker { NewList = count => new List<T>(new T[count]) };

        /// <summary>For `T[N]`.</summary>
        public static Maker Array<T>() => new Maker { NewList = count => new T[count] };

        /// <summary>For a map.</summary>
        public static Maker Map<TKey, TValue>() => new Maker { NewDictionary = () => new Dictionary<TKey, TValue>() };
    }

    /// <summary>Goes between a boxed value and its bytes, which are held as up to two words.</summary>
    internal abstract class Boxing
    {
        public abstract bool Fits(object value);

        public abstract object Box(ulong low, ulong high = 0);

        public abstract (ulong Low, ulong High) Unbox(object value);
    }

    internal sealed unsafe class Boxing<T> : Boxing where T : unmanaged
    {
        public override bool Fits(object value) => value is T;

        public override object Box(ulong low, ulong high = 0)
        {
            ulong* words = stackalloc ulong[] { low, high };
            return *(T*)words;
        }

        public override (ulong Low, ulong High) Unbox(object value)
        {
            Span<ulong> words = stackalloc ulong[] { 0, 0 };
            MemoryMarshal.Cast<ulong, T>(words)[0] = (T)value;
            return (words[0], words[1]);
        }
    }
}
