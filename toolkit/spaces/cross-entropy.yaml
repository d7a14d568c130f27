algo.population: {low: 20, high: 200, log: true}
algo.elite: {low: 0.05, high: 0.4, log: true}
algo.pieces: {low: 100, high: 3000, log: true}
algo.noise: {low: 0.2, high: 20, log: true}
