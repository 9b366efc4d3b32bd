// Usage: PACKAGE PEER_DATA SECONDS OPERATION SIDE...
// Times the sides in turn, and prints a line for each: its name, best time, checksum and bytes allocated.
using System;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Runtime.CompilerServices;

namespace Bench
{
    /// <summary>Run is timed. Checksum is not: it reads what the last run left.</summary>
    public abstract class Work
    {
        protected ulong Sum;

        public abstract void Run();

        public virtual ulong Checksum() => Sum;

        /// <summary>Lets go of what the last run left.</summary>
        public virtual void Clear() { }
    }

    /// <summary>Work that turns bytes into a graph of objects.</summary>
    public abstract class Loading<T> : Work where T : class
    {
        protected T Loaded;

        public override void Clear()
        {
            Loaded = null;
            GC.Collect();
        }
    }

    public static class Harness
    {
        const int LeastRounds = 5;
        const double LeastSampleSeconds = 0.002;
        const double PatienceSeconds = 2;

        // The JIT promotes a method twice, after 30 calls each time, on a thread of its own.
        const int WarmUpCalls = 100;

        public static string Package, PeerData;

        public static byte[] Load(string name) => File.ReadAllBytes(Path.Combine(PeerData, name));

        public static string[] Keys(string table) => File.ReadAllLines(Path.Combine(PeerData, table + ".keys"));

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static ulong Bits(float value) => (uint)BitConverter.SingleToInt32Bits(value);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static ulong Bits(double value) => (ulong)BitConverter.DoubleToInt64Bits(value);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static ulong Number(bool value) => value ? 1UL : 0UL;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static ulong Text(ReadOnlySpan<byte> text) => text.Length == 0 ? 0 : (ulong)text.Length + text[0];

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static ulong Text(string text) => text.Length == 0 ? 0 : (ulong)text.Length + text[0];

        public static void Race(string[] arguments)
        {
            (Package, PeerData) = (arguments[0], arguments[1]);
            var left = double.Parse(arguments[2], CultureInfo.InvariantCulture);
            var runners = Array.ConvertAll(arguments.AsSpan(4).ToArray(), side => new Runner(side, arguments[3]));
            for (var round = 0; round < LeastRounds || left > 0; round++)
            {
                foreach (var runner in runners) left -= runner.Round(round < LeastRounds ? PatienceSeconds : 1e9);
            }
            foreach (var runner in runners) runner.Print();
        }

        sealed class Runner
        {
            readonly string side;
            readonly Work work;
            readonly int repeats = 1;
            double best = double.MaxValue, spent;
            long allocated;
            ulong checksum;

            public Runner(string side, string operation)
            {
                this.side = side;
                var name = $"Bench.{side.Replace(".", "")}_{operation}";
                work = (Work)Activator.CreateInstance(Type.GetType(name + ", Bench") ?? Type.GetType(name, true));
                var clock = Stopwatch.StartNew();
                for (var call = 0; call < WarmUpCalls || clock.Elapsed.TotalSeconds < 0.2; call++)
                {
                    work.Run();
                    if (clock.Elapsed.TotalSeconds > 1) break;
                }
                checksum = work.Checksum();
                while (Sample(repeats) < LeastSampleSeconds) repeats *= 2;
            }

            public double Round(double patience)
            {
                if (spent > patience) return 0;
                var seconds = Sample(repeats);
                best = Math.Min(best, seconds / repeats);
                spent += seconds;
                return seconds;
            }

            public void Print() => Console.WriteLine(FormattableString.Invariant($"{side}\t{best:R}\t{checksum}\t{allocated}"));

            double Sample(int times)
            {
                var before = GC.GetAllocatedBytesForCurrentThread();
                var start = Stopwatch.GetTimestamp();
                for (var time = 0; time < times; time++) work.Run();
                var ticks = Stopwatch.GetTimestamp() - start;
                allocated = (GC.GetAllocatedBytesForCurrentThread() - before + times - 1) / times;
                work.Clear();
                return (double)ticks / Stopwatch.Frequency;
            }
        }
    }
}
