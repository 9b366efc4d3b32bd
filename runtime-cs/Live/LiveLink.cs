#if POLYGLOT_LIVE
namespace Polyglot.Runtime.Internal
{
    using System;
    using System.Collections.Generic;
    using System.IO;
    using System.Linq;
    using System.Net.Http;
    using System.Text;
    using System.Threading;

    /// <summary>The network's side of live updates, on a thread of its own. It keeps only the newest package.</summary>
    internal sealed class LiveLink
    {
        private const int RetryMilliseconds = 500, LongestProblem = 500;

        private readonly Func<StoredPackage, IEnumerable<StoredPackage>, PackageBase> _open;
        private readonly CancellationTokenSource _closed = new CancellationTokenSource();
        private readonly SchemaInfo _schema;
        private readonly HttpClient _http;
        private readonly string _request;
        private StoredPackage[] _held;
        private PackageBase _newest;
        private ulong _state;
        private string _problem = "";
        private volatile News _latest;

        public unsafe LiveLink(
            PackageBase first, LiveOptions options, Func<StoredPackage, IEnumerable<StoredPackage>, PackageBase> open)
        {
            (_newest, _open, _schema) = (first, open, first.Image.Schema);
            // A copy, since the program may unmap its own while a patch reads it.
            var bytes = new ReadOnlySpan<byte>((void*)first.Image.Start, first.Image.Length);
            _held = new[] { Opening.Store(Storage.Copy(bytes), _schema, trusted: true) };
            _latest = new News(first, false, "");
            _http = new HttpClient(new HttpClientHandler { UseProxy = false, AllowAutoRedirect = false })
            {
                BaseAddress = new Uri(options.Url.Contains("://") ? options.Url : "http://" + options.Url),
                Timeout = TimeSpan.FromSeconds(60),
            };
            if (!string.IsNullOrEmpty(options.Token))
                _http.DefaultRequestHeaders.Add("Authorization", "Bearer " + options.Token.Trim());
            _request = $"/live/{Escape(options.PackageName)}?groups={Escape(string.Join(",", _schema.Groups))}"
                + $"&config={Escape(options.Config)}&locale={Escape(options.Locale)}"
                + $"&name={Escape(options.Name)}&client={Guid.NewGuid():N}";
            new Thread(Run) { IsBackground = true, Name = "Polyglot live updates" }.Start();
        }

        public News Latest => _latest;

        public void Close() => _closed.Cancel();

        private static string Escape(string text) => Uri.EscapeDataString(text ?? "");

        private void Run()
        {
            while (!_closed.IsCancellationRequested)
            {
                try
                {
                    using var answer = new BinaryReader(Ask());
                    Take(answer);
                }
                catch (Exception error)
                {
                    // Whatever left this thread would end the program.
                    _state = 0;
                    string cause = error.GetBaseException().Message;
                    _latest = new News(_newest, false, $"no live updates from {_http.BaseAddress.Authority}: {cause}");
                    _closed.Token.WaitHandle.WaitOne(RetryMilliseconds);
                }
            }
            _latest = new News(_newest, false, "");
            _http.Dispose();
        }

        private MemoryStream Ask()
        {
            string holds = string.Join(",", _held.Select(one => one.Checksum.ToString("x")));
            string problem = _problem.Substring(0, Math.Min(_problem.Length, LongestProblem));
            string request = $"{_request}&holds={holds}&state={_state:x}&problem={Escape(problem)}";
            using HttpResponseMessage response =
                _http.GetAsync(request, HttpCompletionOption.ResponseHeadersRead, _closed.Token).Result;
            using var patience = CancellationTokenSource.CreateLinkedTokenSource(_closed.Token);
            patience.CancelAfter(TimeSpan.FromMinutes(10));
            var body = new MemoryStream();
            response.Content.ReadAsStreamAsync().Result.CopyToAsync(body, 1 << 16, patience.Token).Wait();
            if (!response.IsSuccessStatusCode)
                throw new IOException($"{(int)response.StatusCode} {Encoding.UTF8.GetString(body.ToArray())}");
            body.Position = 0;
            return body;
        }

        private void Take(BinaryReader answer)
        {
            _state = answer.ReadUInt64();
            uint size = answer.ReadUInt32(), count = answer.ReadUInt32();
            string errors = Encoding.UTF8.GetString(Bytes(answer, size));
            try
            {
                if (count > 0) Open(answer, count);
            }
            catch (PackageException error)
            {
                _problem = "this program cannot take the new data: " + error.Message;
                if (error.Reason == Reason.Patch) (_held, _state) = (Array.Empty<StoredPackage>(), 0);
            }
            _latest = new News(_newest, true, errors.Length > 0 ? errors : _problem);
        }

        private void Open(BinaryReader answer, uint count)
        {
            var stored = new List<StoredPackage>();
            while (stored.Count < count)
            {
                uint held = answer.ReadUInt32();
                byte[] content = Bytes(answer, answer.ReadUInt32());
                if (held == 0) stored.Add(Opening.Store(Storage.Borrow(content), _schema, trusted: false));
                else stored.Add(content.Length == 0 ? _held[held - 1] : _held[held - 1].Apply(content));
            }
            if (!stored.SequenceEqual(_held))
            {
                _newest = _open(stored.Last(), stored.Take(stored.Count - 1));
                _held = stored.ToArray();
            }
            _problem = "";
        }

        private static byte[] Bytes(BinaryReader answer, uint size) =>
            size <= answer.BaseStream.Length - answer.BaseStream.Position
                ? answer.ReadBytes((int)size)
                : throw new IOException("its answer is damaged");

        /// <summary>What the program gets when it polls.</summary>
        internal sealed class News
        {
            public readonly PackageBase Package;
            public readonly bool Connected;
            public readonly string Message;

            public News(PackageBase package, bool connected, string message) =>
                (Package, Connected, Message) = (package, connected, message);
        }
    }
}
#endif
