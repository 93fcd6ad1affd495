// What the page uses of D3, whose packages come without types.

interface Scale {
    (value: number): number;
    domain(): number[];
    domain(values: number[]): Scale;
    range(values: number[]): Scale;
    nice(count?: number): Scale;
    ticks(count?: number): number[];
}

interface Axis {
    (selection: unknown): void;
    tickValues(values: number[]): Axis;
    tickFormat(format: (value: number) => string): Axis;
    tickSize(size: number): Axis;
    tickPadding(padding: number): Axis;
}

declare const d3: {
    scaleLinear(): Scale;
    scaleLog(): Scale;
    axisBottom(scale: Scale): Axis;
    axisLeft(scale: Scale): Axis;
    select(node: Element): unknown;
    format(specifier: string): (value: number) => string;
};
