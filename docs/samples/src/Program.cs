using System;
using System.Linq;
// using System.Xml;

using var log = new Log();
Console.WriteLine(args.Sum(int.Parse));
