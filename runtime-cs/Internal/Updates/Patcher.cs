namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;
    using static PatchPlan;

    /// <summary>Applies a patch, in the steps of docs/updates-format.md.</summary>
    internal sealed unsafe class Patcher
    {
        private readonly Image _base, _image;
        private readonly byte[] _patch;
        private readonly PatchPlan _plan;
        private readonly Storage _storage;

        /// <summary>The most bytes that the result may have, and the most entries that built indexes cover.</summary>
        private readonly long _limit;

        /// <summary>Every stretch that is copied, in the order of the base.</summary>
        private Move[] _moves;

        private Patcher(Image source, byte[] patch, SchemaInfo reader)
        {
            _base = source;
            _patch = patch;
            _plan = new PatchPlan(patch, source);
            _limit = 4 * ((long)source.Length + patch.Length) + (1 << 16);
            bool keepsSchema = _plan.Schema.Length == 0;
            _storage = Part.LayOut(keepsSchema ? source.Schema.Encoded : _plan.Schema, _plan.Recipes, _limit);
            _image = new Image(_storage, keepsSchema ? source.Schema : reader, trusted: true);
        }

        public static StoredPackage Apply(StoredPackage package, byte[] patch, SchemaInfo reader)
        {
            try
            {
                var patcher = new Patcher(package.Image, patch, reader);
                patcher.Run();
                return new StoredPackage(patcher._storage, patcher._image, reader);
            }
            catch (Exception error) when (error is PackageException or OutOfMemoryException)
            {
                throw new PackageException(Reason.Patch, "the patch cannot be applied: " + error.Message, error);
            }
            finally
            {
                GC.KeepAlive(package);
            }
        }

        private void Run()
        {
            bool anyMoved = FindMoves();
            for (int number = 0; number < _image.Sections.Length; number++)
            {
                Section section = _image.Sections[number];
                Fill(section, _plan.Recipes[number], anyMoved ? ReferencesIn(section) : Array.Empty<(int, int)>());
            }
            Fix();
            Checker.CheckContent(_image);
            BuildIndexes();
            Checker.CheckIndexes(_image);
            ulong checksum = Image.ChecksumOf(_image.Start, _image.Length);
            Need(checksum == _plan.ResultChecksum, "it does not give the package that it names");
            *(ulong*)(_image.Start + 8) = checksum;
        }

        /// <summary>Returns whether any copy lies elsewhere than its original.</summary>
        private bool FindMoves()
        {
            var moves = new List<Move>();
            foreach (Recipe recipe in _plan.Recipes)
            {
                int position = (int)(recipe.Start - _image.Start);
                foreach (Piece piece in recipe.Pieces ?? Array.Empty<Piece>())
                {
                    if (piece.IsCopy) moves.Add(new Move(piece.Position, piece.Size, position - piece.Position));
                    position += piece.Size;
                }
            }
            moves.Sort((a, b) => a.Start - b.Start);
            for (int i = 1; i < moves.Count; i++) Need(!moves[i - 1].Holds(moves[i].Start), "it copies a byte twice");
            _moves = moves.ToArray();
            return moves.Exists(move => move.Distance != 0);
        }

        /// <summary>The offset of each pointer, file and span in an element, with 1 to add for all but spans.</summary>
        private static (int Offset, int Bias)[] ReferencesIn(Section section)
        {
            switch (section.Kind)
            {
                case SectionKind.Paths or SectionKind.Runs: return new[] { (0, 0), (8, 1) };
                case SectionKind.Imports: return new[] { (0, 0), (8, 0) };
                case SectionKind.Sorted or SectionKind.HashSlots: return new[] { (0, 1) };
            }
            var references = new List<(int, int)>();
            foreach (Slot slot in section.Slots ?? Array.Empty<Slot>())
            {
                if (slot.Kind is SlotKind.Pointer or SlotKind.File) references.Add((slot.Offset, 1));
                else if (slot.Kind is SlotKind.Text or SlotKind.Span) references.Add((slot.Offset, 0));
            }
            return references.ToArray();
        }

        private void Fill(Section section, Recipe recipe, (int Offset, int Bias)[] references)
        {
            nint at = section.Start;
            int block = references.Length == 0 ? int.MaxValue : Checker.RowsInBlock(section.Stride) * section.Stride;
            foreach (Piece piece in recipe.Pieces ?? Array.Empty<Piece>())
            {
                if (!piece.IsCopy) Write(piece, at);
                for (int done = 0, size; piece.IsCopy && done < piece.Size; done += size)
                {
                    size = Math.Min(block, piece.Size - done);
                    int origin = piece.Position + done;
                    Buffer.MemoryCopy((void*)(_base.Start + origin), (void*)(at + done), size, size);
                    foreach ((int offset, int bias) in references)
                        Reaim(at + done + offset, section.Stride, size, origin + offset, bias);
                }
                at += piece.Size;
            }
        }

        /// <summary>Re-aims one slot of `size` bytes of elements. The first lay at `origin` in the base.</summary>
        [MethodImpl(Checker.Hot)]
        private void Reaim(nint first, int stride, int size, int origin, int bias)
        {
            int moved = (int)(first - _image.Start) - origin;
            Move move = default;
            for (long done = 0; done < size; done += stride)
            {
                var slot = (int*)((byte*)first + done);
                if (*slot == 0) continue;
                long target = origin + done + bias + *slot;
                if (!move.Holds(target) && !(move = LastMoveUpTo(target)).Holds(target)) continue;
                *slot += move.Distance - moved;
            }
        }

        [MethodImpl(Raw.Inline)]
        private Move LastMoveUpTo(long position)
        {
            Move[] moves = _moves;
            int first = 0;
            for (int count = moves.Length, half = count >> 1; half > 0; count -= half, half = count >> 1)
                first += half & ~(int)(position - moves[first + half].Start >> 63);
            return moves[first];
        }

        private void Fix()
        {
            long position = _image.Sections.Length == 0 ? _image.Length : _image.Sections[0].Start - _image.Start;
            foreach ((int gap, Piece bytes) in _plan.Fixes)
            {
                position += (long)gap + bytes.Size;
                Need(position <= _image.Length, "a fix leaves the package");
                Write(bytes, _image.Start + (int)position - bytes.Size);
            }
        }

        private void Write(Piece literal, nint at) =>
            _patch.AsSpan(literal.Position, literal.Size).CopyTo(new Span<byte>((void*)at, literal.Size));

        private void BuildIndexes()
        {
            const string fault = "an index has another size than it says";
            var built = new List<Section>();
            long covered = 0;
            for (int number = 0; number < _image.Sections.Length; number++)
            {
                if (_plan.Recipes[number].Pieces != null) continue;
                built.Add(_image.Sections[number]);
                covered += Indexing.CountCovered(_image, Indexing.IndexOf(_image, _image.Sections[number]));
            }
            Need(covered <= _limit, "it asks for too much");
            var sorter = new IndexSorter(_image);
            var tables = new HashBuilder[_image.Hashes.Length];
            foreach (Section section in built)
            {
                if (section.Kind == SectionKind.Sorted)
                {
                    sorter.Sort(_image.Schema.Indexes[section.Id]);
                    Need(sorter.Count == section.Count, fault);
                    sorter.Write(section);
                    continue;
                }
                HashBuilder table = tables[section.Id] ??= new HashBuilder(_image, section);
                Need(table.Buckets == section.Slot && table.Count == section.Count, fault);
                table.Write(section);
            }
        }

        /// <summary>A stretch of the base, and how much further on its copy lies.</summary>
        private readonly struct Move
        {
            public readonly int Start;
            public readonly int Size;
            public readonly int Distance;

            public Move(int start, int size, int distance)
            {
                Start = start;
                Size = size;
                Distance = distance;
            }

            public bool Holds(long position) => (ulong)(position - Start) < (uint)Size;
        }
    }
}
